"""Which plugin answers for which kind."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Self

from attrs import evolve

from jobmuster.api.fields import InvalidSpec
from jobmuster.api.health import Health
from jobmuster.api.kinds import Kind, Option
from jobmuster.api.plan import Child, Plan
from jobmuster.api.podsets import PodSet, RankOrdering
from jobmuster.api.resources import Json
from jobmuster.api.view import View
from jobmuster.runtime.plugins import Broken, Plugin, PluginError, load_plugins


class Registry:
    """A plugin that cannot declare itself is left out whole, and listed in `broken`."""

    def __init__(
        self, plugins: Iterable[Plugin | Broken], values: Mapping[str, str] | None = None
    ) -> None:
        self.plugins: list[Plugin] = []
        self.broken: list[Broken] = []
        self.declared_options: dict[str, Option] = {}
        self.options: dict[str, str] = {}
        self._kinds: dict[tuple[str, str], tuple[Plugin, Kind]] = {}
        for plugin in plugins:
            if isinstance(plugin, Broken):
                self.broken.append(plugin)
                continue
            try:
                self._add(plugin, values or {})
            except PluginError as error:
                self.broken.append(Broken(plugin.name, plugin.version, str(error)))
            except InvalidSpec as error:
                problem = f"plugin {plugin.name}: {error}"
                self.broken.append(Broken(plugin.name, plugin.version, problem))

    @classmethod
    def load(
        cls, names: Sequence[str] | None = None, values: Mapping[str, str] | None = None
    ) -> Self:
        """Raises PluginError if a plugin that was asked for by name cannot be used."""
        registry = cls(load_plugins(names), values)
        if names is not None and registry.broken:
            raise PluginError("; ".join(broken.problem for broken in registry.broken))
        return registry

    def kinds(self, plugin: Plugin | None = None) -> list[Kind]:
        return [kind for owner, kind in self._kinds.values() if plugin in (None, owner)]

    def kind_of(self, obj: Json) -> Kind | None:
        found = self._find(obj)
        return found[1] if found else None

    def podsets(self, obj: Json) -> Sequence[PodSet]:
        found = self._find(obj)
        return found[0].many("jobmuster_podsets", PodSet, obj=obj) if found else ()

    def rank_ordering(self, obj: Json) -> Sequence[RankOrdering]:
        found = self._find(obj)
        if found is None:
            return ()
        podsets = self.podsets(obj)
        return found[0].many("jobmuster_rank_ordering", RankOrdering, obj=obj, podsets=podsets)

    def health(self, obj: Json) -> Health | None:
        found = self._find(obj)
        return found[0].one("jobmuster_health", Health, obj=obj) if found else None

    def plan(self, obj: Json, view: View) -> Plan:
        hook = "jobmuster_plan"
        plugin, kind = self._kinds[obj["apiVersion"], obj["kind"]]
        plan = plugin.one(hook, Plan, obj=obj, view=view) or Plan()
        owned = {owned.resource for owned in kind.owns}
        children = []
        for child in plan.children:
            if not isinstance(child, Child) or child.resource not in owned:
                raise plugin.fault(hook, "wants a child that is no Child of a resource it owns")
            build = partial(plugin.guarded, hook, child.build)
            children.append(Child(child.resource, child.name, build, child.on_change))
        return evolve(plan, children=children) if children else plan

    def _find(self, obj: Json) -> tuple[Plugin, Kind] | None:
        return self._kinds.get((obj.get("apiVersion", ""), obj.get("kind", "")))

    def _add(self, plugin: Plugin, values: Mapping[str, str]) -> None:
        declared = {o.name: o for o in plugin.many("jobmuster_options", Option)}
        for name, option in declared.items():
            if self.declared_options.get(name, option) != option:
                raise plugin.fault("jobmuster_options", f"redefines another plugin's --{name}")
        options = {name: values.get(name, _default(option)) for name, option in declared.items()}
        kinds = {
            (kind.resource.api_version, kind.resource.kind): kind
            for kind in plugin.many("jobmuster_kinds", Kind, options=options)
        }
        for kind in kinds.values():
            _check_kind(plugin, kind)
        for key in kinds.keys() & self._kinds.keys():
            other = self._kinds[key][0].name
            raise plugin.fault("jobmuster_kinds", f"claims {key[1]}, as plugin {other} does")
        self.plugins.append(plugin)
        self.declared_options |= declared
        self.options |= options
        self._kinds |= {key: (plugin, kind) for key, kind in kinds.items()}


def _check_kind(plugin: Plugin, kind: Kind) -> None:
    for resource in (kind.resource, *(owned.resource for owned in kind.owns)):
        if not resource.namespaced:
            raise plugin.fault("jobmuster_kinds", f"names {resource}, which is not namespaced")
    if not kind.name_label and any(owned.labelled for owned in kind.owns):
        problem = f"gives {kind.resource.kind} labelled children, but no name_label"
        raise plugin.fault("jobmuster_kinds", problem)


def _default(option: Option) -> str:
    return os.environ.get(option.envvar, option.default) if option.envvar else option.default
