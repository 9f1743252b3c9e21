"""Checks the template's parameters before the build, and keeps those that aren't given."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from duepost_tools.deploy.errors import DeployError
from duepost_tools.local.template import Template, TemplateError

if TYPE_CHECKING:
    from mypy_boto3_cloudformation.type_defs import ParameterTypeDef

# Stricter than the template, whose pattern an address that is already deployed must still fit.
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)+")


class Parameters:
    def __init__(self, template: Path, overrides: Mapping[str, str]) -> None:
        self._overrides = overrides
        self._declared = Template.load(path=template).document["Parameters"]
        email = overrides.get("NotifyEmail")
        if email and not _ADDRESS.fullmatch(email):
            raise DeployError(f"{email!r} is not an email address. Give one, as you@example.com.")
        for name, value in overrides.items():
            try:
                Template.load({name: value}, template)
            except TemplateError as error:
                raise DeployError(str(error)) from None

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self._overrides.items())

    def check_first_deployment(self, where: str) -> None:
        if not self._overrides.get("NotifyEmail"):
            raise DeployError(
                f"This would be the first deployment of {where}, and nobody would hear of a "
                "failed post. Run: make deploy EMAIL=you@example.com\n"
                "If you meant to upgrade, the stack has another name, account or region."
            )

    def for_change_set(self, deployed: Collection[str]) -> "list[ParameterTypeDef]":
        """A parameter that is neither given nor deployed is left out, and gets its default."""
        return [
            {"ParameterKey": name, "ParameterValue": self._overrides[name]}
            if name in self._overrides
            else {"ParameterKey": name, "UsePreviousValue": True}
            for name in self._declared
            if name in self._overrides or name in deployed
        ]
