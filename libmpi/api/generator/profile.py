"""Writes the profiler's MPI_ functions, which time the PMPI_ ones and count what they move."""

import re

from .header import signature
from .output import BANNER
from .table import Parameter, Procedure

# What follows these calls when they succeed; see profile/life.h and profile/places.h.
SEQUELS = {
    "Init": "note_start(true)",
    "Init_thread": "note_start(true)",
    "Session_init": "note_start(false)",
    "Finalize": "note_end(true)",
    "Session_finalize": "note_end(false)",
    "Comm_free": "forget_places()",
    "Comm_disconnect": "forget_places()",
    "Comm_set_name": "forget_places()",
    "Win_free": "forget_places()",
    "Win_set_name": "forget_places()",
}


def is_wrapped(procedure: Procedure) -> bool:
    return not procedure.flags & {"direct", "cast", "tool"}


def plain_name(procedure: Procedure) -> str:
    return procedure.name.removesuffix("_c")


def calls_header(procedures: list[Procedure]) -> str:
    names = dict.fromkeys(plain_name(each) for each in procedures if is_wrapped(each))
    return "\n".join(
        [
            BANNER,
            "#ifndef KEEL_PROFILE_CALLS_H",
            "#define KEEL_PROFILE_CALLS_H\n",
            "#include <mpi.h>\n",
            "enum call {",
            *(f"    CALL_{name}," for name in names),
            "    CALL_COUNT\n};\n",
            "extern const char *const call_names[CALL_COUNT];\n",
            "/* The PMPI_ functions of libmpi_abi itself, whatever else has those names. */",
            "extern struct real {",
            *(f"    __typeof__(PMPI_{each.name}) *{each.name};" for each in procedures),
            "} real;\n",
            "/* Their names, in that order, and then NULL. */",
            "extern const char *const real_names[];\n",
            "extern const char page_template[];\n",
            "#endif\n",
        ]
    )


def significance(datatype: Parameter) -> str | None:
    """A C condition under which the datatype surely counts, if one is known."""
    if not datatype.condition:
        return "true"
    if datatype.condition == "takes_part(root)":
        return "root != MPI_PROC_NULL"
    if block := re.match(r"has_block\((\w+)", datatype.condition):
        return f"root >= 0 && {block[1]} != MPI_IN_PLACE"
    return None


def payload(procedure: Procedure) -> str | None:
    """The bytes that the call sends, reads or writes; for a collective, those of one block."""
    named = {each.name: each for each in procedure.parameters}
    if "target_datatype" in named:
        return "bytes_of(target_count, target_datatype)"
    if "target_rank" in named:
        return "bytes_of(1, datatype)"

    for buffer in procedure.parameters:
        count, _, datatype = buffer.described_by.partition(", ")
        if datatype and (condition := significance(named[datatype])):
            size = (
                f"bytes_of({'partitions * ' if 'partitions' in named else ''}{count}, {datatype})"
            )
            return size if condition == "true" else f"{condition} ? {size} : 0"
    return None


def traffic(procedure: Procedure) -> str | None:
    """The expression for a struct traffic."""
    names = {each.name for each in procedure.parameters}
    size = payload(procedure)

    if not size:
        return None
    if "dest" in names:
        return f"message_to(place, dest, {size})"
    if "target_rank" in names:
        way = "from" if procedure.name.startswith(("Get", "Rget")) else "to"
        return f"message_{way}(place, target_rank, {size})"
    if procedure.launch:
        return f"(struct traffic){{TRAFFIC_COLLECTIVE, .bytes = {size}}}"
    if any(each.kind_name == "file" for each in procedure.parameters):
        return f"(struct traffic){{TRAFFIC_FILE, .bytes = {size}}}"
    return None


def place(procedure: Procedure) -> str:
    for each in procedure.parameters:
        if each.kind_name in ("comm", "win") and each.direction == "in" and not each.condition:
            return f"place_of_{each.kind_name}({each.name})"
    return "NULL"


def accounting(procedure: Procedure) -> list[str]:
    moved = traffic(procedure)

    if procedure.name == "Start":
        return ["add_started(&visit, 1, request);"]
    if procedure.name == "Startall":
        return ["add_started(&visit, count, array_of_requests);"]
    if moved and plain_name(procedure).endswith("_init"):
        return ["remember_request(*request, traffic);"]
    return ["add_traffic(&visit, traffic);"] if moved else []


def wrapper(procedure: Procedure) -> str:
    """Questions to MPI come first, so that the program's own call is the rank's last."""
    moved = traffic(procedure)
    arguments = ", ".join(each.name for each in procedure.all_parameters)
    sequel = SEQUELS.get(procedure.name)
    on_success = [*accounting(procedure), *([f"{sequel};"] if sequel else [])]

    lines = ["forget_request(request);"] if procedure.name == "Request_free" else []
    lines += [
        f"struct place *place = {place(procedure)};",
        *([f"struct traffic traffic = {moved};"] if moved else []),
        f"struct visit visit = begin_visit(CALL_{plain_name(procedure)}, place);",
        f"int outcome = real.{procedure.name}({arguments});\n",
        "end_visit(&visit);",
        *(f"if (outcome == MPI_SUCCESS)\n        {statement}" for statement in on_success),
        "return outcome;",
    ]
    body = "".join(f"    {line}\n" for line in lines)
    return f'__attribute__((visibility("default"))) {signature(procedure, "MPI")}\n{{\n{body}}}\n'


def wrappers(procedures: list[Procedure], page: bytes) -> str:
    wrapped = [each for each in procedures if is_wrapped(each)]
    names = dict.fromkeys(map(plain_name, wrapped))
    return "\n".join(
        [
            BANNER,
            '#include "profile/life.h"',
            '#include "profile/persistent.h"\n',
            "const char *const call_names[] = {",
            *(f'    "MPI_{name}",' for name in names),
            "};\n",
            "const char *const real_names[] = {",
            *(f'    "PMPI_{each.name}",' for each in procedures),
            "    NULL\n};\n",
            f"const char page_template[] = {{{', '.join(map(str, page))}, 0}};\n",
            *map(wrapper, wrapped),
        ]
    )
