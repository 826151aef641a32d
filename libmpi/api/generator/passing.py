"""How one argument gets from an entry point to the implementation, and its result back.

Inside an entry point the caller's argument is `user_NAME`, and what the implementation gets is
`NAME`, so that the table's expressions can use plain names.
"""

from dataclasses import dataclass, field, replace

from .header import BY_ADDRESS, public_declaration
from .table import Parameter

# Checks run in stages, since later ones and their conditions use what earlier ones found.
OBJECTS, VALUES, CONDITIONAL_OBJECTS, CONDITIONAL_VALUES, MEMORY = range(5)


@dataclass
class Passing:
    # How the implementation declares the parameter, and the local variable behind it.
    declaration: str
    local: str
    argument: str
    # Calls that give an error code: before the implementation (with their stage), and after it.
    checks: list[tuple[int, str]] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    # Statements for when the call has failed.
    on_failure: list[str] = field(default_factory=list)


def passing(parameter: Parameter) -> Passing:
    if parameter.length is not None:
        return array(parameter)
    if parameter.kind.struct and (parameter.kind_name, parameter.direction) != ("request", "inout"):
        return new_handle(parameter) if parameter.direction == "out" else handle(parameter)
    if parameter.kind.large_type and parameter.direction != "in":
        return widened_result(parameter)
    return plain(parameter)


def not_null(parameter: Parameter, stage: int = OBJECTS) -> list[tuple[int, str]]:
    name = parameter.name
    return [] if parameter.optional else [(stage, f'check_pointer("{name}", user_{name})')]


def as_given(parameter: Parameter) -> Passing:
    name = parameter.name
    declaration = public_declaration(parameter, large=True)
    local = declaration.replace(f"{name}[][3]", f"(*{name})[3]").replace(f"{name}[]", f"*{name}")
    return Passing(declaration, f"{local} = user_{name}", name)


def plain(parameter: Parameter) -> Passing:
    name, kind = parameter.name, parameter.kind
    result = as_given(parameter)

    if parameter.kind_name == "buffer" and parameter.described_by:
        result.checks = [(MEMORY, f'check_buffer("{name}", {name}, {parameter.described_by})')]
    elif kind.c_type == "void":
        pass
    elif parameter.direction != "in" or parameter.kind_name in BY_ADDRESS:
        result.checks = not_null(parameter, MEMORY)
    elif kind.check and not parameter.optional:
        value = f"{name} != NULL" if kind.check == "check_callback" else name
        stage = CONDITIONAL_VALUES if parameter.condition else VALUES
        result.checks = [(stage, f'{kind.check}("{name}", {", ".join((value, *kind.needs))})')]
    return result


def array(parameter: Parameter) -> Passing:
    name = parameter.name
    result = as_given(parameter)

    if parameter.kind.large_type:
        value = f"{{user_{name}, sizeof *user_{name}}}"
        result = Passing(f"struct numbers {name}", f"struct numbers {name} = {value}", name)
    if parameter.length:
        result.checks = [(MEMORY, f'check_array("{name}", user_{name}, {parameter.length})')]
    return result


def widened_result(parameter: Parameter) -> Passing:
    name = parameter.name
    is_read = parameter.direction == "inout"
    initial = f"user_{name} ? *user_{name} : 0" if is_read else "0"
    store = "store_exactly" if is_read else "store_count"

    return Passing(
        f"{parameter.kind.large_type} *{name}",
        f"{parameter.kind.large_type} {name} = {initial}",
        f"&{name}",
        not_null(parameter),
        [f'{store}("{name}", user_{name}, sizeof *user_{name}, {name})'],
    )


def handle(parameter: Parameter) -> Passing:
    name, kind = parameter.name, parameter.kind
    declaration = f"struct {kind.struct} *{name}"
    result = Passing(declaration, f"{declaration} = NULL", name)
    stage = CONDITIONAL_OBJECTS if parameter.condition else OBJECTS
    value = f"user_{name}"

    if parameter.direction != "in":
        result.checks = not_null(replace(parameter, optional=False))
        value = f"*{value}"

    null = f"MPI_{kind.struct.upper()}_NULL"
    if parameter.counted_by:
        value = f"type_for({parameter.counted_by}, {value})"

    if kind.struct == "request":
        finder, complaint = f"request_find({value})", f'fail_request("{name}", {value})'
    else:
        arguments = f"&{kind.struct}_class, {value}"
        finder, complaint = f"object_find({arguments})", f'fail_handle("{name}", {arguments})'

    is_null = f" || {value} == {null}" if parameter.optional else ""
    result.checks.append((stage, f"({name} = {finder}){is_null} ? 0 : {complaint}"))

    if kind.check:
        result.checks.append((stage, f'{kind.check}("{name}", {name})'))
    if parameter.direction == "free":
        result.results = [f"({value} = {null}, withdraw_handle({name}))"]
    return result


def new_handle(parameter: Parameter) -> Passing:
    name, struct = parameter.name, parameter.kind.struct
    if struct == "request":
        store = f"(*user_{name} = request_handle({name}), 0)"
    else:
        store = f"store_handle(&{struct}_class, {name}, user_{name})"

    return Passing(
        f"struct {struct} **{name}",
        f"struct {struct} *{name} = NULL",
        f"&{name}",
        not_null(parameter),
        [store],
        [f"if (user_{name})\n        *user_{name} = MPI_{struct.upper()}_NULL;"],
    )
