/* The texts of PMI's two wire protocols. Nothing here does any input or output.
 *
 * In version 1 a message is "cmd=get key=k\n". In version 2 it is its length in six characters, and
 * then "cmd=kvs-get;key=k;". */
#ifndef PMI_SYNTAX_H
#define PMI_SYNTAX_H

#include <keel/kvs.h>

enum {
    LENGTH_WIDTH = 6,
    MESSAGE_LIMIT = 64 << 10,
    JOB_LIMIT = 1 << 20,

    /* Launchers take values of 1,024 characters, so ours go as pieces, in hexadecimal. */
    PIECE_SIZE = 400,
    PIECE_TEXT_SIZE = 2 * PIECE_SIZE + 2,
};

/* Finds the first message in some bytes. Gives how many it takes up, 0 if it is not whole yet, or
 * -1 if it cannot be one. Its body is copied into MESSAGE_LIMIT + 1 bytes, as a text. */
int find_message(int version, const char *bytes, size_t size, char *body);

/* Copies the value of a field. Fails if it is missing, or does not fit. */
bool find_field(int version, const char *body, const char *name, char *value, size_t room);

/* Reads "(vector,(FIRST NODE,NODES,RANKS EACH),...)", which repeats until each rank has a node. */
bool parse_mapping(const char *text, int *node_of, int job_size);

struct value {
    size_t size;
    unsigned char bytes[KEEL_VALUE_LIMIT];
};

/* A piece is '+' if more follow and '.' if not, and then the digits. */
void format_piece(char text[PIECE_TEXT_SIZE], const unsigned char *rest, size_t size);

/* Appends a piece. KEEL_PENDING means that more follow. */
enum keel_result parse_piece(const char *text, struct value *value);

#endif
