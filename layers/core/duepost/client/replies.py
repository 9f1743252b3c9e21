"""Reads a reply, also one of a later release, which may have new fields and new values."""

import operator
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import msgspec
from msgspec import Struct

T = TypeVar("T")


def read(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.ValidationError:
        return cast(T, msgspec.json.decode(body, type=_open(cast(Any, shape))))


@cache
def _open(hint: Any) -> Any:
    """The same type, with any text allowed wherever it lists the values."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return type(arguments[0])
    if origin is Annotated:
        return _open(arguments[0])
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_open, arguments))
    if origin:
        return origin[tuple(map(_open, arguments))]
    if not (isinstance(hint, type) and issubclass(hint, Struct)):
        return hint
    fields = [
        (it.name, _open(it.type), msgspec.field(default=it.default, name=it.encode_name))
        for it in msgspec.structs.fields(hint)
    ]
    return msgspec.defstruct(hint.__name__, fields, bases=(hint,), kw_only=True)
