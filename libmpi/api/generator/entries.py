"""Writes the entry points, and the declarations of what they call."""

from dataclasses import replace

from .header import public_declaration, signature
from .kinds import KINDS
from .output import BANNER
from .passing import passing
from .table import Parameter, Procedure

HELD = ("comm", "datatype", "group", "info", "op")


def passed(parameters: tuple[Parameter, ...]) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter.kind_name != "varargs"]


def implementation_prototype(procedure: Procedure) -> str:
    if "direct" in procedure.flags:
        parameters = [public_declaration(each, True) for each in passed(procedure.parameters)]
    else:
        parameters = [passing(each).declaration for each in passed(procedure.parameters)]
    if procedure.launch:
        parameters.append("struct launch launch")
    name = procedure.implementation
    return f"{procedure.result.c_type} {name}({', '.join(parameters) or 'void'});"


def implementation_header(procedures: list[Procedure]) -> str:
    structs = sorted({f"struct {kind.struct};" for kind in KINDS.values() if kind.struct})
    prototypes: dict[str, str] = {}
    for procedure in procedures:
        if "cast" not in procedure.flags:
            prototypes.setdefault(procedure.implementation, implementation_prototype(procedure))

    lines = [
        BANNER,
        "#ifndef KEEL_PROCEDURES_H",
        "#define KEEL_PROCEDURES_H\n",
        '#include "api/arguments.h"\n',
        *structs,
        "",
        *prototypes.values(),
        "\n#endif\n",
    ]
    return "\n".join(lines)


def step(call: str, condition: str = "", label: str = "done") -> str:
    """The hint leaves the condition out, or compilers would take its being true to be rare."""
    guard = f"({condition}) && " if condition else ""
    return f"if ({guard}unlikely(code = {call}))\n        goto {label};"


def implementation_call(procedure: Procedure) -> str:
    arguments = [passing(each).argument for each in passed(procedure.parameters)]
    if procedure.launch:
        extras = [
            f".{each.name} = {passing(each).argument}" for each in procedure.launch_parameters
        ]
        arguments.append(
            f"(struct launch){{{', '.join([f'.form = {procedure.launch}', *extras])}}}"
        )
    return f"{procedure.implementation}({', '.join(arguments)})"


def culprit(procedure: Procedure) -> str:
    """The object whose error handler hears of a failure."""
    for parameter in procedure.parameters:
        is_object = parameter.direction != "out" and parameter.length is None
        if parameter.kind.has_error_handler and is_object:
            return parameter.name
    return "NULL"


def held_objects(procedure: Procedure) -> list[str]:
    """What another thread may free while the call waits, or runs a callback, without the lock."""
    if "hot" in procedure.flags and "waits" not in procedure.flags:
        return []
    return [
        each.name
        for each in procedure.parameters
        if each.kind.struct in HELD and each.direction == "in" and each.length is None
    ]


def note_of_call(procedure: Procedure) -> str:
    """Zeros fill the name's last word, so that a short name takes one store."""
    name = procedure.name.removesuffix("_c")
    zeros = -(len(name) + 1) % 8
    padded = name + r"\0" * zeros
    return f'note_call("{padded}", {len(name) + zeros + 1});'


def checked_body(procedure: Procedure) -> list[str]:
    parameters = [(each, passing(each)) for each in passed(procedure.all_parameters)]
    blamed = culprit(procedure)
    is_tool = "tool" in procedure.flags
    raising = f'error_raise_and_unlock({blamed}, "MPI_{procedure.name}", code)'
    if is_tool:
        raising = "tool_fail_and_unlock(code)"

    # The culprit is found first, so that its handler hears of the other arguments' faults.
    checks = sorted(
        (
            (parameter.name != blamed, stage, step(call, parameter.condition))
            for parameter, how in parameters
            for stage, call in how.checks
        ),
        key=lambda check: check[:2],
    )
    failing = [statement for _, how in parameters for statement in how.on_failure]
    held = held_objects(procedure)
    releases = [f"object_release({name});" for name in held]
    after_call = "release" if held else "done"

    lines = [
        *(f"{how.local};" for _, how in parameters),
        "int code;\n",
        "lock();",
        note_of_call(procedure),
        *([step("check_tool_started()")] if is_tool and procedure.name != "T_init_thread" else []),
        *(text for _, _, text in checks),
        *(f"if ({name})\n        object_retain({name});" for name in held),
        step(implementation_call(procedure), label=after_call),
        *(step(call, label=after_call) for _, how in parameters for call in how.results),
        *releases,
        "unlock();",
        "return MPI_SUCCESS;\n\ndone:",
        *failing,
        f"return {raising};",
    ]
    if held:
        # The error handler needs the culprit, so the objects are released after it has run.
        lines += ["\nrelease:", *failing, f"code = {raising};"]
        lines += ["lock();", *releases, "unlock();", "return code;"]
    return lines


def body(procedure: Procedure) -> list[str]:
    arguments = ", ".join(f"user_{each.name}" for each in passed(procedure.parameters))
    if "cast" in procedure.flags:
        return [f"return ({procedure.result.c_type})(intptr_t){arguments};"]
    if "direct" in procedure.flags:
        return [f"return {procedure.implementation}({arguments});"]
    return checked_body(procedure)


def entry_point(procedure: Procedure) -> str:
    def renamed(parameters: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return tuple(replace(each, name=f"user_{each.name}") for each in parameters)

    outside = replace(
        procedure,
        parameters=renamed(procedure.parameters),
        launch_parameters=renamed(procedure.launch_parameters),
    )
    is_hot = "hot" in procedure.flags and not procedure.large
    return "\n".join(
        [
            f"EXPORTED {'HOT ' if is_hot else ''}{signature(outside, 'PMPI')}",
            "{",
            *(f"    {line}" for line in body(procedure)),
            "}",
            f"EXPORTED {signature(procedure, 'MPI')}",
            f'    __attribute__((weak, alias("PMPI_{procedure.name}")));\n',
        ]
    )


def entry_points(procedures: list[Procedure]) -> str:
    return "\n".join([BANNER, '#include "api/entry.h"\n', *map(entry_point, procedures)])
