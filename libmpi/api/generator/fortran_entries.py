"""Writes the C functions that Fortran programs call, for the mpi.h of any binary interface.

The caller's argument is `user_NAME`, and what the C function gets is `NAME`. mpi_x_ calls MPI_X
and pmpi_x_ calls PMPI_X, so a profiler in C sees each call once.
"""

from .crossing import Crossing, adaptation, class_of, crossing_body, function, is_callback, sibling
from .entries import passed
from .fortran import (
    SIZEOF_RANKS,
    SIZEOF_TYPES,
    buffers_of,
    fortran_parameters,
    has_ierror,
    in_fortran,
    is_c_only,
    is_function,
    keeps_buffers,
    sizeof_name,
    specific_name,
)
from .output import BANNER
from .table import Parameter, Procedure

# The declaration of each C parameter, by its name.
Parameters = dict[str, str]


def is_text(parameter: Parameter) -> bool:
    return parameter.kind.c_type.startswith("char")


def number_type(procedure: Procedure, parameter: Parameter) -> str:
    return (procedure.large and parameter.kind.large_type) or parameter.kind.c_type


def pointed_type(procedure: Procedure, parameter: Parameter) -> str:
    if is_callback(parameter):
        return "any_function"
    if is_text(parameter):
        return "char"
    if parameter.kind_name in ("pointer", "attribute", "attribute_value"):
        return "int" if "old" in procedure.flags else "MPI_Aint"
    if parameter.kind.handle_class or parameter.kind_name == "status":
        return "int"
    return number_type(procedure, parameter)


def c_parameters(procedure: Procedure) -> Parameters:
    listed = fortran_parameters(procedure)
    return {
        **{f"user_{each.name}": f"{pointed_type(procedure, each)} *" for each in listed},
        **({"ierror": "int *"} if has_ierror(procedure) else {}),
        **{f"{each.name}_length": "size_t " for each in listed if is_text(each)},
    }


def declared(parameters: Parameters) -> str:
    return ", ".join(c_type + name for name, c_type in parameters.items()) or "void"


def handle(parameter: Parameter) -> Crossing:
    name, c_type, of = parameter.name, parameter.kind.c_type, class_of(parameter)
    value = f"({c_type})handle_f2c({of}, *user_{name})"

    if parameter.direction == "in":
        return Crossing(name, [f"{c_type} {name} = {value};"])
    if parameter.direction == "out":
        value = f"MPI_{parameter.kind.handle_class.upper()}_NULL"

    store = f"*user_{name} = handle_c2f({of}, (intptr_t){name});"
    if parameter.direction == "out":
        return Crossing(f"&{name}", [f"{c_type} {name} = {value};"], [store])
    nulled = f"if ({name} == MPI_{parameter.kind.handle_class.upper()}_NULL)"
    return Crossing(f"&{name}", [f"{c_type} {name} = {value};"], [nulled, f"    {store}"])


def handles(parameter: Parameter) -> Crossing:
    name = parameter.name
    array = f"user_{name}, {parameter.extent}"
    value = f"handles_f2c(&scratch, {class_of(parameter)}, {array})"
    finish = {"out": "datatypes_c2f", "inout": "completions_c2f"}.get(parameter.direction)

    if parameter.direction == "out":
        value = f"datatypes_to_fill(&scratch, {parameter.extent})"
    return Crossing(
        name,
        [f"{parameter.kind.c_type} *{name} = {value};"],
        [f"{finish}({array}, {name});"] if finish else [],
    )


def text(parameter: Parameter) -> Crossing:
    name, kind_name = parameter.name, parameter.kind_name
    given = f"user_{name}, {name}_length"

    if kind_name in ("argument", "arguments"):
        value = f"{kind_name}_list_f2c(&scratch, {given}, {parameter.extent})"
        return Crossing(name, [f"{parameter.kind.c_type}*{name} = {value};"])
    if parameter.direction == "in":
        convert = "label_f2c" if kind_name == "label" else "string_f2c"
        return Crossing(name, [f"char *{name} = {convert}(&scratch, {given});"])

    limit = parameter.described_by
    room = f"{name}, {name}_room"
    return Crossing(
        name,
        [
            f"size_t {name}_room = room_for_string({limit});",
            f"char *{name} = string_to_fill(&scratch, {name}_room);",
        ],
        [f"string_c2f({room}, {given});"],
    )


def attribute(procedure: Procedure, parameter: Parameter) -> Crossing:
    name, owner = parameter.name, sibling(procedure, "handle")
    which = f"{class_of(owner)}, (intptr_t){owner.name}, {sibling(procedure, 'keyval').name}"

    if parameter.direction == "in":
        mark = f"mark_attribute({which}, sizeof *user_{name});"
        return Crossing(f"(void *)(intptr_t)*user_{name}", on_success=[mark])
    return Crossing(
        f"&{name}",
        [f"void *{name} = NULL;"],
        on_success=["if (*user_flag)", f"    *user_{name} = attribute_c2f({which}, {name});"],
    )


def crossing(procedure: Procedure, parameter: Parameter, is_f08: bool) -> Crossing:
    name, kind_name = parameter.name, parameter.kind_name
    user = f"user_{name}"

    if is_c_only(procedure, parameter):
        return Crossing("0")
    if parameter.kind.handle_class:
        return handle(parameter) if parameter.length is None else handles(parameter)
    if is_text(parameter):
        return text(parameter)
    if kind_name in ("attribute", "attribute_value"):
        return attribute(procedure, parameter)
    if is_callback(parameter):
        callback = f"conversion_f2c({user})" if "conversion" in name else user
        return Crossing(f"({parameter.kind.c_type}){callback}")
    if kind_name == "buffer":
        return Crossing(name, [f"void *{name} = buffer_f2c({user});"])
    if kind_name in ("status", "weights", "errcodes"):
        return Crossing(f"{kind_name}_f2c({user})")
    if kind_name == "pointer":
        # Programs expect a generalized request's callbacks to change their variable.
        return Crossing(
            user if procedure.name == "Grequest_start" else f"(void *)(intptr_t)*{user}"
        )
    if kind_name == "detached":
        stores = [f"*(void **){user} = buffer_c2f({name});"] if is_f08 else [f"(void){user};"]
        return Crossing(f"&{name}", [f"void *{name};"], on_success=stores)
    if kind_name == "index":
        count, result = ("*user_outcount",) * 2 if parameter.length else ("1", f"*{user}")
        return Crossing(user, [f"{result} = MPI_UNDEFINED;"], [f"indices_c2f({user}, {count});"])
    if kind_name == "string_size":
        return Crossing(
            f"&{name}", [f"int {name} = size_f2c(*{user});"], [f"*{user} = size_c2f({name});"]
        )
    if kind_name == "range":
        return Crossing(f"(int (*)[3]){user}")
    if parameter.direction != "in" or parameter.length is not None:
        return Crossing(user)
    return Crossing(name, [f"{number_type(procedure, parameter)} {name} = *{user};"])


def worker_head(procedure: Procedure, name: str, parameters: Parameters) -> str:
    is_hot = "hot" in procedure.flags and not procedure.large
    result = procedure.result.c_type if is_function(procedure) else "void"
    listed = declared({"call": f"__typeof__(MPI_{procedure.name}) *", **parameters})
    return f"static {'INLINED' if is_hot else 'OUT_OF_LINE'} {result} {name}({listed})"


def worker(procedure: Procedure, name: str, is_f08: bool) -> str:
    """The function that does the work, for MPI_X and PMPI_X alike."""
    crossings = [crossing(procedure, each, is_f08) for each in passed(procedure.all_parameters)]

    if has_ierror(procedure):
        adapters = "old_fortran_adapters" if "old" in procedure.flags else "fortran_adapters"
        is_keyval = any(each.kind_name == "keyval" for each in procedure.parameters)
        adapted = adaptation(procedure, adapters, "*user_{}" if is_keyval else "{}")
        no_memory = f'export_error(raise_no_memory("MPI_{procedure.name}"))'
        lines = crossing_body(crossings, "call({})", adapted, no_memory)
        lines.append("give_code(ierror, code);")
    else:
        call = f"call({', '.join(each.argument for each in crossings)});"
        lines = [statement for each in crossings for statement in each.before]
        lines.append(f"return {call}" if is_function(procedure) else call)
    return function(worker_head(procedure, name, c_parameters(procedure)), lines)


def entry(procedure: Procedure, prefix: str, symbol: str, work: str, parameters: Parameters) -> str:
    call = f"{work}({', '.join([f'{prefix}_{procedure.name}', *parameters])});"
    result = procedure.result.c_type if is_function(procedure) else "void"
    return function(
        f"EXPORTED {'HOT ' if 'hot' in procedure.flags else ''}"
        f"{result} {symbol}({declared(parameters)})",
        [f"return {call}" if is_function(procedure) else call],
    )


def is_large(procedure: Procedure) -> bool:
    return procedure.name.endswith("_c")


def plain_entries(procedure: Procedure) -> list[str]:
    """For mpif.h and the mpi module."""
    work = f"bind_{procedure.name}"
    lines = [worker(procedure, work, is_f08=False)]

    for prefix in ("MPI", "PMPI"):
        name = f"{prefix}_{procedure.name}"
        lines.append(entry(procedure, prefix, f"{name.lower()}_", work, c_parameters(procedure)))
        if any(each.kind_name == "address" for each in procedure.parameters):
            lines.append(f'ALIAS({name.lower()}_, {name}_cptr, "{name.lower()}_cptr_");')
    return lines


def other_names(procedure: Procedure, abi: str) -> list[str]:
    """Keel's own library has none: compilers that want them would misname its common blocks too."""
    names = [f"{prefix}_{procedure.name}" for prefix in ("MPI", "PMPI")]
    lines = [f"SPELLINGS({name.lower()}, {name.upper()});" for name in names]

    if abi == "openmpi":
        name = procedure.name.lower()
        prefixes = ["ompi", "ompix"] if name.endswith("_init") else ["ompi"]
        lines += [f'ALIAS(mpi_{name}_, as_{each}_{name}, "{each}_{name}_f");' for each in prefixes]
    return lines


def section_step(procedure: Procedure, buffer: Parameter) -> tuple[str, dict[str, str]]:
    """How a buffer that may have gaps is prepared, and the arguments that change thereby."""
    name = buffer.name
    reader = "section_of_c_descriptor" if keeps_buffers(procedure) else "section_of_descriptor"
    section = f"&sections, {reader}(user_{name})"
    count, _, datatype = buffer.described_by.partition(", ")

    if not keeps_buffers(procedure) or procedure.launch:
        is_written = "false" if buffer.direction == "in" else "true"
        return f"{name} = section_copy({section}, {is_written});", {}
    if not count.isidentifier():
        is_handed_over = buffer.direction == "inout"
        return (f"section_refuse_gaps({section});" if is_handed_over else ""), {}

    has_partitions = any(each.name == "partitions" for each in procedure.parameters)
    partitions = "*user_partitions" if has_partitions else "1"
    count_type = number_type(procedure, next(p for p in procedure.parameters if p.name == count))
    return (
        f"{count_type} {count} = *user_{count}; int {datatype} = *user_{datatype}; "
        f"{count} = section_overlay({section}, {partitions}, {count}, &{datatype});",
        {f"user_{count}": f"&{count}", f"user_{datatype}": f"&{datatype}"},
    )


def section_workers(procedure: Procedure, work: str, parameters: Parameters) -> list[str]:
    """The first takes any sections, and the second spares it scalars and plain vectors."""
    buffers = buffers_of(procedure)
    steps = [section_step(procedure, each) for each in buffers]
    bases = {f"user_{each.name}": each.name for each in buffers}
    changes = {old: new for _, changed in steps for old, new in changed.items()}
    locals_ = [f"void *{each.name} = user_{each.name}->base_addr;" for each in buffers]
    request = "user_request" if procedure.launch_parameters else "NULL"

    def calling(name: str, replaced: dict[str, str]) -> str:
        return f"{name}({', '.join(['call', *(replaced.get(each, each) for each in parameters)])});"

    def any_buffer(test: str) -> str:
        prefix = "c_descriptor" if keeps_buffers(procedure) else "descriptor"
        return " || ".join(f"{prefix}_{test}(user_{each.name})" for each in buffers)

    general = [
        *locals_,
        f"if (!({any_buffer('has_gaps')})) {{",
        f"    {calling(work, bases)}",
        "    return;",
        "}",
        f'struct sections sections = {{.function = "MPI_{procedure.name}"}};',
        *(step for step, _ in steps if step),
        "if (!sections.code)",
        f"    {calling(work, {**bases, **changes, 'ierror': '&sections.code'})}",
        f"give_code(ierror, sections_close(&sections, {request}));",
    ]
    choice = [
        *locals_,
        f"if (unlikely({any_buffer('may_have_gaps')}))",
        f"    {calling(f'{work}_sections', {})}",
        "else",
        f"    {calling(work, bases)}",
    ]
    general_head = worker_head(procedure, f"{work}_sections", parameters)
    return [
        function(general_head.replace("INLINED", "OUT_OF_LINE"), general),
        function(worker_head(procedure, f"{work}_described", parameters), choice),
    ]


def module_entries(procedure: Procedure) -> list[str]:
    """For mpi_f08, and for the calls of the mpi module that take descriptors."""
    work, parameters = f"bind_{procedure.name}", c_parameters(procedure)
    kinds = {each.kind_name for each in procedure.parameters}
    is_own = is_large(procedure) or "detached" in kinds
    lines = []

    if is_own:
        work += "_f08"
        lines.append(worker(procedure, work, is_f08=True))
    if "buffer" in kinds:
        descriptor = "const CFI_cdesc_t *" if keeps_buffers(procedure) else "struct descriptor *"
        parameters |= {f"user_{each.name}": descriptor for each in buffers_of(procedure)}
        lines += section_workers(procedure, work, parameters)
        work += "_described"

    for prefix in ("MPI", "PMPI"):
        name, specific = f"{prefix}_{procedure.name}", f"{prefix}_{specific_name(procedure)}"
        symbol = specific if keeps_buffers(procedure) else f"{specific.lower()}_"

        if is_own or "buffer" in kinds:
            lines.append(entry(procedure, prefix, symbol, work, parameters))
        else:
            lines.append(f'ALIAS({name.lower()}_, also_{symbol}, "{symbol}");')
        if keeps_buffers(procedure) and not is_large(procedure):
            lines.append(f'ALIAS({symbol}, also_{name}_fts, "{name}_fts");')
    return lines


def sizeof_entries() -> list[str]:
    lines = []
    for fortran_type, size in SIZEOF_TYPES.items():
        scalar, *arrays = (f"{sizeof_name(fortran_type, rank)}_" for rank in SIZEOF_RANKS)
        head = f"EXPORTED void {scalar}(void *x, int *size, int *ierror)"
        lines.append(function(head, ["(void)x;", f"*size = {size};", "*ierror = MPI_SUCCESS;"]))
        lines += [f'ALIAS({scalar}, also_{each}, "{each}");' for each in arrays]
    return lines


def fortran_entries(procedures: list[Procedure], abi: str) -> str:
    with_modules = abi == "standard"
    lines = [BANNER, '#include "fortran/arguments.h"']
    if with_modules:
        lines += ['#include "fortran/sections.h"', *sizeof_entries()]

    for procedure in in_fortran(procedures):
        if not is_large(procedure):
            lines += plain_entries(procedure)
            lines += [] if with_modules else other_names(procedure, abi)
        if with_modules and "old" not in procedure.flags:
            lines += module_entries(procedure)
    return "\n".join([*lines, ""])
