#include "grader/profile/calls.h"

#include <elf.h>

enum {
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_SHORT_JUMP = 0xeb,
    X86_INDIRECT = 0xff,
    X86_LONGEST_CALL = 7
};
enum { MOST_HOPS = 2, LARGEST_SEARCHED = 1 << 16 };

static gint32 word_at(const guint8 *code)
{
    gint32 word = 0;
    memcpy(&word, code, sizeof word);
    return word;
}

static const Symbol *function_starting_at(const Binary *binary, guint64 address)
{
    const Symbol *symbol = symbols_find(symbols_all(binary), address);
    return symbol && symbol->address == address ? symbol : NULL;
}

/* The length of FF /2, from its ModRM and SIB bytes. */
static size_t x86_indirect_length(const guint8 *code)
{
    static const size_t displacement[] = {0, 1, 4, 0};
    unsigned mode = code[1] >> 6;
    unsigned base = code[1] & 7;
    gboolean has_sib = mode != 3 && base == 4;
    if (code[0] != X86_INDIRECT || (code[1] >> 3 & 7) != 2)
        return 0;
    gboolean absolute = mode == 0 && (has_sib ? (code[2] & 7U) : base) == 5;
    return 2 + (has_sib ? 1 : 0) + (absolute ? 4 : displacement[mode]);
}

static gboolean x86_call_precedes(const Binary *binary, guint64 address, const Symbol **target)
{
    const guint8 *code = symbols_code(binary, address - X86_LONGEST_CALL, X86_LONGEST_CALL);
    if (!code)
        return FALSE;
    guint8 padded[X86_LONGEST_CALL + 1] = {0};
    memcpy(padded, code, X86_LONGEST_CALL);
    const guint8 *end = padded + X86_LONGEST_CALL;
    guint64 destination = address + (guint64)word_at(end - 4);
    if (end[-5] == X86_CALL && symbols_code(binary, destination, 1)) {
        *target = function_starting_at(binary, destination);
        return TRUE;
    }
    for (size_t length = 2; length <= X86_LONGEST_CALL; length++) {
        if (x86_indirect_length(end - length) == length)
            return TRUE;
    }
    return FALSE;
}

/* Where the B or BL at `address` goes: 26 signed bits count its words. */
static guint64 arm_destination(guint64 address, guint32 instruction)
{
    return address + (guint64)((gint32)(instruction << 6) / 16);
}

gboolean calls_precede(const Binary *binary, guint64 address, const Symbol **target)
{
    *target = NULL;
    if (symbols_machine(binary) == EM_X86_64)
        return x86_call_precedes(binary, address, target);
    const guint8 *code = symbols_code(binary, address - 4, 4);
    if (!code || symbols_machine(binary) != EM_AARCH64)
        return FALSE;
    guint32 instruction = (guint32)word_at(code);
    if (instruction >> 26 == 0x25)
        *target = function_starting_at(binary, arm_destination(address - 4, instruction));
    return instruction >> 26 == 0x25 || (instruction & 0xfffffc1f) == 0xd63f0000;
}

/* Where the bytes at `offset` would jump to, if they are a jump; else 0. */
static guint64 jump_at(const Binary *binary, const Symbol *function, const guint8 *code,
                       guint64 offset)
{
    guint64 address = function->address + offset;
    guint64 left = function->size - offset;
    code += offset;
    if (symbols_machine(binary) == EM_AARCH64)
        return offset % 4 == 0 && left >= 4 && code[3] >> 2 == 5
                   ? arm_destination(address, (guint32)word_at(code))
                   : 0;
    if (left >= 2 && code[0] == X86_SHORT_JUMP)
        return address + 2 + (guint64)(gint8)code[1];
    gboolean conditional = offset > 0 && code[-1] == 0x0f && code[0] >> 4 == 8;
    return left >= 5 && (code[0] == X86_JUMP || conditional)
               ? address + 5 + (guint64)word_at(code + 1)
               : 0;
}

static gboolean lead_to(const Binary *binary, const Symbol *from, const Symbol *to, int hops)
{
    const guint8 *code = symbols_code(binary, from->address, from->size);
    for (guint64 offset = 0;
         from != to && code && hops > 0 && offset < MIN(from->size, LARGEST_SEARCHED); offset++) {
        guint64 destination = jump_at(binary, from, code, offset);
        const Symbol *next = destination ? function_starting_at(binary, destination) : NULL;
        if (next && next != from && lead_to(binary, next, to, hops - 1))
            return TRUE;
    }
    return from == to;
}

gboolean calls_lead_to(const Binary *binary, const Symbol *from, const Symbol *to)
{
    return to && lead_to(binary, from, to, MOST_HOPS);
}
