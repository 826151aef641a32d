/* Reads bytes as a PMI server's replies, in both versions. */
#undef NDEBUG
#include "syntax.h"

#include <assert.h>
#include <string.h>

enum {
    RANKS = 7
};

static void check_value(const char *text)
{
    static struct value value;
    char again[PIECE_TEXT_SIZE];
    int node_of[RANKS];

    if (parse_mapping(text, node_of, RANKS))
        for (int rank = 0; rank < RANKS; rank++)
            assert(node_of[rank] >= 0 && node_of[rank] < RANKS);

    value.size = 0;
    if (parse_piece(text, &value) == KEEL_DONE && value.size <= PIECE_SIZE) {
        format_piece(again, value.bytes, value.size);
        assert(strcmp(again, text) == 0);
    }
}

static void read_replies(int version, const char *data, size_t size)
{
    static char body[MESSAGE_LIMIT + 1];
    char text[PIECE_TEXT_SIZE];

    for (int taken; (taken = find_message(version, data, size, body)) > 0; data += taken) {
        assert((size_t)taken <= size);
        size -= (size_t)taken;
        if (find_field(version, body, "value", text, sizeof text))
            check_value(text);
    }
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    read_replies(1, data, size);
    read_replies(2, data, size);
    return 0;
}
