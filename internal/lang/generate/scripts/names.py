"""Prints Python's builtins, its standard modules, or the members of its everyday base classes."""
import abc
import builtins
import collections.abc
import enum
import sys
import typing


class Row(typing.NamedTuple):
    pass


bases = [object, abc.ABCMeta, Exception, dict, list, str, int, Row, enum.Enum, enum.Flag, collections.abc.MutableMapping]
lists = {
    "builtins": dir(builtins),
    "modules": sys.stdlib_module_names,
    "inherited": [name for base in bases for name in [*dir(base), *vars(base)] if not name.startswith("__")],
}
print(*lists[sys.argv[1]])
