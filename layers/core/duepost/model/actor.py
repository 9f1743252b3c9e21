"""Who is acting. `access.policy` says what they may do."""

from dataclasses import dataclass
from typing import Literal, get_args

# From the least to the most. Each role may do all that the one before it may.
Role = Literal["viewer", "author", "editor", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True)
class Actor:
    name: str
    role: Role
    key_id: str | None = None
    # The ids of the only accounts that they may act on. None means every account.
    accounts: frozenset[str] | None = None
    # The first key of those that theirs has replaced, one after the other.
    first_key_id: str | None = None

    @property
    def holder(self) -> str | None:
        """Who holds the key. Unlike a name it is theirs alone, and it passes to a replacement."""
        return self.first_key_id or self.key_id

    @property
    def label(self) -> str:
        return label(self.name, self.key_id)


SYSTEM = Actor("duepost", "admin")
# Someone at a terminal with AWS credentials. IAM has already decided what they may do.
AWS_CALLER = Actor("aws", "admin")


def label(name: str, key_id: str | None) -> str:
    """Two keys can have one name, so a log and a history also give the id."""
    return f"{name} ({key_id})" if key_id else name
