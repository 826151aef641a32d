"""How arguments cross from one language or binary interface to another, and results back."""

from dataclasses import dataclass, field

from .table import Parameter, Procedure


@dataclass
class Crossing:
    argument: str
    # Statements before the call, after it, and after it has succeeded.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    on_success: list[str] = field(default_factory=list)

    @property
    def uses_scratch(self) -> bool:
        return any("&scratch" in statement for statement in self.before)


def class_of(parameter: Parameter) -> str:
    return f"CLASS_{parameter.kind.handle_class.upper()}"


def is_callback(parameter: Parameter) -> bool:
    return parameter.kind.check == "check_callback"


def sibling(procedure: Procedure, *kinds: str) -> Parameter:
    """The first parameter that is of one of these kinds, or is a handle for "handle"."""
    return next(
        each
        for each in procedure.all_parameters
        if each.kind_name in kinds or ("handle" in kinds and each.kind.handle_class)
    )


def adaptation(procedure: Procedure, adapters: str, place: str) -> list[str]:
    """Tells Keel how to call the callbacks that it has just been given. `place` is a format that
    turns a result's name into its value in C."""
    if "tool" in procedure.flags or not any(map(is_callback, procedure.parameters)):
        return []

    made = next((each for each in procedure.parameters if each.direction == "out"), None)
    if not made:
        return [f"keel_bridge()->adapt_representation(datarep, &{adapters});"]

    value = place.format(made.name)
    if made.kind_name == "keyval":
        return [f"keel_bridge()->adapt_key({value}, &{adapters});"]
    handle = f"import_handle({class_of(made)}, (intptr_t){value})"
    return [f"keel_bridge()->adapt({class_of(made)}, {handle}, &{adapters});"]


def crossing_body(
    crossings: list[Crossing], call: str, success: list[str], no_memory: str
) -> list[str]:
    """Statements that leave the call's result in `code`. `call` is a format for the arguments.
    Arrays are prepared last, since their extents may name any scalar."""
    ordered = sorted(crossings, key=lambda each: each.uses_scratch)
    before = [statement for each in ordered for statement in each.before]
    after = [statement for each in crossings for statement in each.after]
    success = [*(statement for each in crossings for statement in each.on_success), *success]
    lines = [f"code = {call.format(', '.join(each.argument for each in crossings))};", *after]

    if success:
        lines += ["if (!code) {", *(f"    {statement}" for statement in success), "}"]
    if not any(each.uses_scratch for each in crossings):
        return ["int code;", *before, *lines]
    return [
        "int code;",
        "struct scratch scratch;",
        "scratch_open(&scratch);",
        *before,
        "if (unlikely(scratch.failed)) {",
        f"    code = {no_memory};",
        "} else {",
        *(f"    {line}" for line in lines),
        "}",
        "scratch_close(&scratch);",
    ]


def function(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *(f"    {line}" for line in lines), "}"])
