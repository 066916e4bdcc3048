"""Typed access to a TOML table, with messages that name the key."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from truncverify.errors import InputError, suggestion


class Table:
    def __init__(self, data: dict[str, Any], known: Collection[str]) -> None:
        self._data = data
        for key in data:
            if key not in known:
                hint = suggestion(key, list(known)) or f"; the keys are {', '.join(known)}"
                raise InputError(f"unknown key '{key}'{hint}")

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def text(self, key: str, *, required: bool = False) -> str:
        if required and key not in self._data:
            raise InputError(f"the key '{key}' is missing")
        return _as_text(self._data.get(key, ""), key)

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of strings. One string stands for a list of one."""
        value = self._data.get(key, [])
        return tuple(_as_text(item, key) for item in (value if isinstance(value, list) else [value]))

    def mapping(self, key: str) -> dict[str, str]:
        value = self._data.get(key, {})
        if not isinstance(value, dict):
            raise InputError(f"'{key}' must be a table, such as {{ y = \"x/2\" }}")
        return {name: _as_text(item, f"{key}.{name}") for name, item in value.items()}

    def tables(self, key: str) -> list[dict[str, Any]]:
        value = self._data.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            raise InputError(f"each {key} starts with [[{key}]], in double brackets")
        return value

    def choice(self, key: str, allowed: Collection[str]) -> str:
        value = self.text(key)
        if key in self._data and value not in allowed:
            hint = suggestion(value, list(allowed)) or f"; it may be {', '.join(allowed) or 'set only with a paper'}"
            raise InputError(f"'{key}' cannot be '{value}'{hint}")
        return value


def _as_text(value: object, key: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        raise InputError(f"'{key}' is not a number")
    if not isinstance(value, str | int):
        raise InputError(f"'{key}' must be a string")
    return str(value)
