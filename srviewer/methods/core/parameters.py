"""Method parameters. Panels, ``--set``, validation and saved settings all derive from these descriptions."""

import dataclasses
import math
import numbers
import os
from dataclasses import dataclass
from typing import Any, Final, Literal

import numpy as np

from srviewer.errors import SrviewerError
from srviewer.methods.core.model import Model

AUTO: Final = "auto"
"""As a number's default: the method chooses. It is for numbers whose 0 has a meaning of its own."""
Automatic = float | Literal["auto"]
_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "1": True}
_SWITCH_WORDS |= {"false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """One field of a method's frozen dataclass of parameters."""

    name: str
    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    file_pattern: str = ""
    """Makes it a path, such as ``*.srmodel``; the empty path means none."""
    zero_means: str = ""
    """A word, such as ``bic``, that stands for 0 in a number that otherwise starts at ``low``."""
    logarithmic: bool = False
    advanced: bool = False
    """Folded away in the panel."""
    training_only: bool = False
    """It has no effect on enlarging, so only the training dialog shows it."""

    @property
    def kind(self) -> Literal["file", "choice", "switch", "integer", "number"]:
        if self.file_pattern:
            return "file"
        if self.choices:
            return "choice"
        if isinstance(self.default, bool):
            return "switch"
        return "integer" if isinstance(self.default, int) else "number"

    @property
    def word(self) -> str:
        """What may be given in place of a number."""
        return AUTO if self.default == AUTO else self.zero_means

    @property
    def allowed(self) -> str:
        """The legal values, in words."""
        span = f"from {self.low:g} to {self.high:g}" + (f", or {self.word}" if self.word else "")
        return {
            "file": f"the path of a {self.file_pattern} file",
            "choice": "one of " + ", ".join(self.choices),
            "switch": "true or false",
            "integer": f"a whole number {span}",
            "number": f"a number {span}",
        }[self.kind]

    def parse(self, value: Any) -> Any:
        """The value, or its text, as the field's own type."""
        word = str(value).strip().lower()
        if self.kind == "file" and (value is None or isinstance(value, str | os.PathLike | Model)):
            return value if isinstance(value, Model) else os.fspath(value or "")
        if self.kind == "choice" and word in self.choices:
            return word
        if self.kind == "switch" and word in _SWITCH_WORDS:
            return _SWITCH_WORDS[word]
        if self.kind in ("integer", "number"):
            number, own_type = _as_number(value), int if self.kind == "integer" else float
            if word == self.default == AUTO:
                return AUTO
            if self.zero_means and (word == self.zero_means or number == 0):
                return own_type(0)
            if self.low <= number <= self.high and (self.kind == "number" or number.is_integer()):
                return own_type(number)
        raise SrviewerError(f"{self.name} must be {self.allowed}, not {value!r}.")


def _as_number(value: Any) -> float:
    if isinstance(value, bool | np.bool_) or not isinstance(value, str | numbers.Real):
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return math.nan


def parameter(default: Any, label: str, help: str, **details: Any) -> Any:
    """Declare a dataclass field. ``details`` are the other attributes of ``Parameter``."""
    return dataclasses.field(default=default, metadata={"label": label, "help": help, **details})


def describe(parameters: Any) -> tuple[Parameter, ...]:
    """The fields of a parameter dataclass, or of an instance of one."""
    fields = dataclasses.fields(parameters)
    return tuple(Parameter(field.name, field.default, **field.metadata) for field in fields)


def values_of(parameters: Any) -> dict[str, Any]:
    return {field.name: getattr(parameters, field.name) for field in dataclasses.fields(parameters)}


@dataclass(frozen=True)
class NoParameters:
    """For a method with nothing to set."""
