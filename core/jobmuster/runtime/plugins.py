"""Finding installed plugins, and calling one plugin's hooks so that a fault is laid at its door."""

import inspect
from collections.abc import Callable, Sequence
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

import pluggy
from attrs import frozen

from jobmuster.api import hooks
from jobmuster.api.fields import InvalidSpec
from jobmuster.api.view import Unreadable
from jobmuster.lifecycle.framework import Framework
from jobmuster.lifecycle.hooks import FrameworkHooks
from jobmuster.telemetry.activity import step

T = TypeVar("T")

GROUP = "jobmuster"
FRAMEWORK = "jobmuster_framework"


class PluginError(Exception):
    """A plugin is at fault, or there is none of the name asked for."""


class Plugin:
    """Each has a manager of its own, since one exception ends a pluggy call for all in it."""

    def __init__(self, name: str, module: object, version: str = "") -> None:
        self.name, self.version = name, version
        self._hooks = _callers(name, module)

    def one(self, hook: str, expected: type[T], **arguments: Any) -> T | None:
        result = self._call(hook, arguments)
        if result is not None and not isinstance(result, expected):
            raise self.fault(hook, f"returned {type(result).__name__}, not {expected.__name__}")
        return result

    def many(self, hook: str, expected: type[T], *also: type, **arguments: Any) -> Sequence[T]:
        result = self._call(hook, arguments)
        if result is None:
            return ()
        types = (expected, *also)
        if not isinstance(result, list | tuple) or not all(isinstance(r, types) for r in result):
            raise self.fault(hook, f"must return a list of {expected.__name__}")
        return result

    def guarded(self, hook: str, function: Callable[[], T]) -> T:
        """Runs the plugin's code, on behalf of a hook."""
        try:
            return function()
        except (InvalidSpec, PluginError, Unreadable):
            raise
        except Exception as error:
            raise self.fault(hook, f"raised {type(error).__name__}: {error}") from error

    def fault(self, hook: str, problem: str) -> PluginError:
        return PluginError(f"plugin {self.name}: {hook} {problem}")

    def _call(self, hook: str, arguments: dict[str, Any]) -> Any:
        if hook not in self._hooks:
            return None
        with step("hook", hook, {"jobmuster.plugin": self.name}):
            results = self.guarded(hook, lambda: self._hooks[hook](**arguments))
        return results[0] if results else None


def _callers(name: str, module: object) -> dict[str, pluggy.HookCaller]:
    """The hooks that a plugin implements, itself or else through its Framework."""
    framework = getattr(module, FRAMEWORK, None)
    if not isinstance(framework, Framework | None):
        raise PluginError(f"plugin {name}: {FRAMEWORK} must be a Framework")
    own = _register(name, module)
    for attribute in dir(module):
        is_stray = attribute.startswith("jobmuster_") and attribute not in (FRAMEWORK, *own)
        if is_stray and not inspect.ismodule(getattr(module, attribute)):
            problem = "lacks @hookimpl" if hasattr(hooks, attribute) else "is no hook's name"
            raise PluginError(f"plugin {name}: {attribute} {problem}")
    return (_register(name, FrameworkHooks(framework)) if framework else {}) | own


def _register(name: str, holder: object) -> dict[str, pluggy.HookCaller]:
    manager = pluggy.PluginManager("jobmuster")
    manager.add_hookspecs(hooks)
    try:
        manager.register(holder, name)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise PluginError(f"plugin {name}: {' '.join(str(error).split())}") from None
    callers = {caller.name: caller for caller in manager.get_hookcallers(holder) or ()}
    for hook, caller in callers.items():
        for function in (implementation.function for implementation in caller.get_hookimpls()):
            if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
                raise PluginError(f"plugin {name}: {hook} must not be async")
    return callers


@frozen
class Broken:
    """A plugin that is installed but cannot be used."""

    name: str
    version: str
    problem: str


def load_plugins(names: Sequence[str] | None = None) -> list[Plugin | Broken]:
    """The named plugins, or all that are installed, in order of name. No other is imported."""
    installed: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        installed.setdefault(entry.name, []).append(entry)
    if unknown := sorted(set(names or ()) - installed.keys()):
        listed = ", ".join(sorted(installed)) or "none"
        raise PluginError(f"unknown plugin {', '.join(unknown)}; the installed ones are: {listed}")
    return [_load(installed[name]) for name in sorted(installed if names is None else set(names))]


def _load(entries: Sequence[EntryPoint]) -> Plugin | Broken:
    entry = entries[0]
    name, version = entry.name, entry.dist.version if entry.dist else ""
    if len(targets := sorted({e.value for e in entries})) > 1:
        return Broken(name, version, f"plugin {name}: the name is used by {' and '.join(targets)}")
    try:
        return Plugin(name, entry.load(), version)
    except PluginError as error:
        return Broken(name, version, str(error))
    except (Exception, SystemExit) as error:
        problem = f"cannot import {entry.value}: {type(error).__name__}: {error}"
        return Broken(name, version, f"plugin {name}: {problem}")
