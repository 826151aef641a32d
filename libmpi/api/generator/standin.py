"""Writes the C functions of another MPI's binary interface, which call Keel's own.

The caller's argument is `NAME`, and what Keel gets is `native_NAME`.
"""

from dataclasses import replace

from .crossing import Crossing, adaptation, class_of, crossing_body, function, sibling
from .entries import passed
from .header import BY_ADDRESS, public_declaration, signature
from .kinds import Kind
from .output import BANNER
from .table import Parameter, Procedure

# MPICH and Open MPI declare the count of these as an MPI_Count.
ALWAYS_LARGE = ("Psend_init", "Precv_init")

# What MPI-1 called these functions.
REMOVED_NAMES = {
    "Comm_create_errhandler": "Errhandler_create",
    "Comm_get_errhandler": "Errhandler_get",
    "Comm_set_errhandler": "Errhandler_set",
    "Get_address": "Address",
    "Type_create_hindexed": "Type_hindexed",
    "Type_create_hvector": "Type_hvector",
    "Type_create_struct": "Type_struct",
}


def as_others_declare(procedure: Procedure) -> Procedure:
    return replace(procedure, large=True) if procedure.name in ALWAYS_LARGE else procedure


def native_declaration(parameter: Parameter, large: bool) -> str:
    if parameter.kind.handle_class:
        parameter = replace(parameter, kind=Kind("native_handle"))
    elif parameter.kind_name == "status":
        parameter = replace(parameter, kind=Kind("struct native_status"))
    elif parameter.kind_name == "t_order":
        parameter = replace(parameter, kind=Kind("int"))
    return public_declaration(parameter, large)


def handle(parameter: Parameter) -> Crossing:
    name, of = parameter.name, class_of(parameter)
    store = f"*{name} = ({parameter.kind.c_type})export_handle({of}, native_{name});"

    if parameter.direction == "in":
        return Crossing(f"import_handle({of}, (intptr_t){name})")
    if parameter.direction == "out":
        initial, changed = "0", f"native_{name}"
    else:
        initial = f"{name} ? import_handle({of}, (intptr_t)*{name}) : 0"
        changed = f"native_{name} == NATIVE_{parameter.kind.handle_class.upper()}_NULL"
    return Crossing(
        f"{name} ? &native_{name} : NULL",
        [f"native_handle native_{name} = {initial};"],
        [f"if ({changed})", f"    {store}"],
    )


def handles(parameter: Parameter) -> Crossing:
    name = parameter.name
    array = f"{name}, {name}_extent"
    value = f"import_handles(&scratch, {class_of(parameter)}, {array})"
    finish = {"out": "export_datatypes", "inout": "export_completions"}.get(parameter.direction)

    if parameter.direction == "out":
        value = f"datatypes_to_fill(&scratch, {array})"
    return Crossing(
        f"native_{name}",
        [
            f"int64_t {name}_extent = {name} ? {parameter.extent} : 0;",
            f"native_handle *native_{name} = {value};",
        ],
        [f"{finish}({array}, native_{name});"] if finish else [],
    )


def status(parameter: Parameter) -> Crossing:
    name, extent = parameter.name, parameter.extent
    if extent:
        natives = f"statuses_to_fill(&scratch, {name}, {extent})"
        return Crossing(
            f"native_{name}",
            [f"struct native_status *native_{name} = {natives};"],
            [f"export_statuses({name}, {extent}, native_{name});"],
        )

    prepare = {"in": "status_to_read", "inout": "status_to_change", "out": "status_to_fill"}
    return Crossing(
        f"native_{name}",
        [
            f"struct native_status {name}_room;",
            f"struct native_status *native_{name} = "
            f"{prepare[parameter.direction]}({name}, &{name}_room);",
        ],
        [] if parameter.direction == "in" else [f"export_statuses({name}, 1, native_{name});"],
    )


def enumerated(parameter: Parameter) -> Crossing:
    name, kind, extent = parameter.name, parameter.kind, parameter.extent
    imported, exported = f"import_{kind.enumeration}", f"export_{kind.enumeration}"

    if parameter.kind_name in (*BY_ADDRESS, "t_pvar"):
        is_place = parameter.kind_name == "t_pvar" and parameter.direction != "in"
        return Crossing(name if is_place else f"(void *){imported}((intptr_t){name})")
    if extent and parameter.direction == "in":
        numbers = f"import_numbers(&scratch, {name}, {extent}, {imported})"
        return Crossing(f"native_{name}", [f"const int *native_{name} = {numbers};"])
    if extent:
        return Crossing(name, on_success=[f"export_numbers({name}, {extent}, {exported});"])
    if parameter.direction == "in":
        return Crossing(f"{imported}({name})")

    initial = f"{name} ? {imported}(*{name}) : 0" if parameter.direction == "inout" else "UNSET"
    return Crossing(
        f"{name} ? &native_{name} : NULL",
        [f"int native_{name} = {initial};"],
        [f"if ({name} && native_{name} != UNSET)", f"    *{name} = {exported}(native_{name});"],
    )


def limited_string(procedure: Procedure, parameter: Parameter) -> Crossing:
    """The caller's room may be less than Keel's limit."""
    name, limit = parameter.name, parameter.described_by
    has_length = any(each.name == "resultlen" for each in procedure.parameters)
    copy = f"export_string({name}, {limit}, native_{name})"

    if parameter.kind_name == "port":
        copy = f'code = export_port("MPI_{procedure.name}", {name}, native_{name})'
    return Crossing(
        f"{name} ? native_{name} : NULL",
        [f"char native_{name}[NATIVE_{limit[4:]}];"],
        on_success=[f"*resultlen = {copy};" if has_length else f"{copy};"],
    )


def crossing(procedure: Procedure, parameter: Parameter) -> Crossing:
    name, kind_name = parameter.name, parameter.kind_name

    if parameter.kind.handle_class:
        return handle(parameter) if parameter.length is None else handles(parameter)
    if procedure.name == "Error_class" and parameter.direction == "out":
        # A predefined code is its own class, even if Keel has only a near one.
        own = ["if (errorcode < MPI_ERR_LASTCODE)", f"    *{name} = errorcode;"]
        return replace(enumerated(parameter), on_success=own)
    if parameter.kind.enumeration and procedure.name != "Get_address":
        return enumerated(parameter)
    if kind_name == "status":
        return status(parameter)
    if parameter.described_by.startswith("MPI_MAX_"):
        return limited_string(procedure, parameter)
    if procedure.name == "Get_version":
        return Crossing(name, on_success=[f"*{name} = MPI_{name.upper()};"])
    if kind_name == "attribute":
        key = sibling(procedure, "keyval").name
        return Crossing(name, on_success=["if (*flag)", f"    export_attribute({key}, {name});"])
    if kind_name == "contents":
        return Crossing(name, on_success=[f"export_contents(datatype, {name});"])
    if kind_name == "detached":
        return Crossing(name, on_success=[f"export_detached({name});"])
    if kind_name == "errcodes":
        return Crossing(name, after=[f"export_spawn_errors({name});"])
    return Crossing(name)


def body(procedure: Procedure) -> list[str]:
    parameters = passed(procedure.all_parameters)
    crossings = [crossing(procedure, each) for each in parameters]
    target = f"{procedure.name}_c" if procedure.name in ALWAYS_LARGE else procedure.name

    if "cast" in procedure.flags and procedure.result.handle_class:
        of = f"CLASS_{procedure.result.handle_class.upper()}"
        return [f"return ({procedure.result.c_type})handle_f2c({of}, {parameters[0].name});"]
    if "cast" in procedure.flags:
        return [f"return handle_c2f({class_of(parameters[0])}, (intptr_t){parameters[0].name});"]
    if "direct" in procedure.flags:
        return [f"return native.{target}({', '.join(each.argument for each in crossings)});"]

    adapted = adaptation(procedure, "c_adapters", "*{}")
    no_memory = f'raise_no_memory("MPI_{procedure.name}")'
    lines = crossing_body(crossings, f"native.{target}({{}})", adapted, no_memory)
    return [*lines, "return export_error(code);"]


def other_names(procedure: Procedure) -> list[str]:
    """Persistent collectives were extensions before MPI-4."""
    name = procedure.name
    if "cast" in procedure.flags:
        return [f"MPI_{name.replace('toint', 'c2f').replace('fromint', 'f2c')}"]
    if procedure.launch == "LAUNCH_PERSISTENT" and not procedure.large:
        return [f"MPIX_{name}"]
    return [f"MPI_{REMOVED_NAMES[name]}"] if name in REMOVED_NAMES else []


def entry_point(procedure: Procedure) -> str:
    name = procedure.name
    names = [
        f"MPI_{name}",
        *(prefix + each for each in other_names(procedure) for prefix in ("", "P")),
    ]
    is_hot = "hot" in procedure.flags and not procedure.large
    head = f"EXPORTED {'HOT ' if is_hot else ''}{signature(procedure, 'PMPI')}"
    aliases = [f'ALIAS(PMPI_{name}, also_{each}, "{each}");' for each in names]
    return "\n".join([function(head, body(procedure)), *aliases, ""])


def standin_entries(procedures: list[Procedure]) -> str:
    called = [each for each in procedures if "cast" not in each.flags]
    members = []
    for procedure in called:
        parameters = [
            native_declaration(each, procedure.large) for each in procedure.all_parameters
        ]
        listed = ", ".join(parameters) or "void"
        members.append(f"    {procedure.result.c_type} (*{procedure.name})({listed});")

    lines = [
        BANNER,
        '#include "abi/arguments.h"\n',
        "static struct {",
        *members,
        "} native;\n",
        "static const char native_names[] =",
        *(f'    "MPI_{each.name}\\0"' for each in called),
        ";\n",
        function(
            "__attribute__((constructor)) static void find_native(void)",
            ["native_find(native_names, &native);"],
        ),
        *(entry_point(as_others_declare(each)) for each in procedures),
    ]
    return "\n".join(lines)
