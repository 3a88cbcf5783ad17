/*
 * A valgrind tool that counts events on a fixed machine. checks/count_run.c compiles it.
 *
 * cachegrind and callgrind trust the program: it can switch them off, write their files and reach
 * their memory. Their counts also move with the addresses at which the host happens to load things.
 *
 * The program never ends the process itself. Only `finish` exits with REPORTED, after it has
 * written the report anew, so that status vouches for the file.
 */
#include "pub_tool_aspacemgr.h"
#include "pub_tool_basics.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_guest.h"
#include "pub_tool_hashtable.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

enum { LINE_BITS = 6, PAGE_BITS = 12, PAGE = 1 << PAGE_BITS, LINES_PER_PAGE = PAGE >> LINE_BITS };
enum { L1_WAYS = 8, LL_WAYS = 16, LL_SETS = 8192, PREDICTORS = 1 << 14, CHECKED_PAGES = 1024 };

typedef struct {
    ULong instructions, l1_misses, ll_misses, branch_misses;
    UWord l1[LINES_PER_PAGE][L1_WAYS];
    UWord ll[LL_SETS][LL_WAYS];
    UChar counters[PREDICTORS];
    Addr targets[PAGE];
    UWord history;
    VgHashTable *frames;
    UWord frame_count;
} Machine;

/* The counted part and the rest have a machine each, so neither changes the other's count. */
static Machine inside, outside, *machine = &inside;
static ULong instructions, instructions_booked, calls, threads;
static const HChar *report_path, *function;
static Addr entry_stack, loader_start, loader_end;
static ThreadId entry_thread;
static UWord checked[CHECKED_PAGES], in_loader;
static Int status = -1;
static Long region = -1; /* the descriptor of sandbox/region.h, if a region is counted */
static ULong files, marks;
static ThreadId marking_thread;

static void switch_to(Machine *next)
{
    machine->instructions += instructions - instructions_booked;
    instructions_booked = instructions;
    machine = next;
}

static Int print_machine(HChar *text, const HChar *name, const Machine *m)
{
    return VG_(sprintf)(text,
                        "\"%s\":{\"instructions\":%llu,\"l1_misses\":%llu,\"ll_misses\":%llu,"
                        "\"branch_misses\":%llu},",
                        name, m->instructions, m->l1_misses, m->ll_misses, m->branch_misses);
}

static void finish(const HChar *refusal)
{
    HChar text[1024] = "{";
    switch_to(machine);
    Int size = 1 + print_machine(text + 1, "inside", &inside);
    size += print_machine(text + size, "outside", &outside);
    size += VG_(sprintf)(text + size,
                         "\"calls\":%llu,\"threads\":%llu,\"status\":%d,\"files\":%llu,"
                         "\"marks\":%llu,\"refusal\":\"%s\"}",
                         calls, threads, status, files, marks, refusal);
    VG_(unlink)(report_path);
    Int fd = VG_(fd_open)(report_path, VKI_O_WRONLY | VKI_O_CREAT | VKI_O_EXCL, 0644);
    VG_(exit)(fd >= 0 && VG_(write)(fd, text, size) == size ? REPORTED : 1);
}

/* The caches. */

/* The most recently used line comes first. */
static inline Bool hits(UWord *set, Int ways, UWord line)
{
    UWord moved = line;
    for (Int i = 0; i < ways; i++) {
        UWord found = set[i];
        set[i] = moved;
        if (found == line)
            return True;
        moved = found;
    }
    return False;
}

/* Pages get frames in the order of their first use, so it does not matter where they are mapped. */
static UWord frame_of(UWord page)
{
    struct {
        void *next;
        UWord page, frame;
    } *entry = VG_(HT_lookup)(machine->frames, page);
    if (!entry) {
        entry = VG_(malloc)("frame", sizeof *entry);
        entry->page = page;
        entry->frame = ++machine->frame_count;
        VG_(HT_add_node)(machine->frames, entry);
    }
    return entry->frame;
}

static void check_range(Addr start, SizeT size)
{
    for (Addr at = start; at - start < size;) {
        const NSegment *segment = VG_(am_find_nsegment)(at);
        if (segment && (segment->kind == SkAnonV || segment->kind == SkFileV))
            finish("used memory that is not its own");
        at = segment ? segment->end + 1 : at + PAGE;
        if (!segment && size > 1UL << 32)
            finish("used memory that is not its own");
    }
}

static void touch(Addr start, SizeT size)
{
    for (UWord line = start >> LINE_BITS; line <= (start + size - 1) >> LINE_BITS; line++) {
        UWord page = line / LINES_PER_PAGE;
        if (checked[page % CHECKED_PAGES] != page) {
            check_range(page << PAGE_BITS, 1);
            checked[page % CHECKED_PAGES] = page;
        }
        if (in_loader || hits(machine->l1[line % LINES_PER_PAGE], L1_WAYS, line))
            continue;
        machine->l1_misses++;
        UWord physical = frame_of(page) * LINES_PER_PAGE + line % LINES_PER_PAGE;
        machine->ll_misses += !hits(machine->ll[physical % LL_SETS], LL_WAYS, physical);
    }
}

/* The branch predictors, which go by an instruction's place in its page. */

static void branch(UWord place, UWord taken)
{
    UChar *counter = &machine->counters[(place ^ (machine->history & 0xff) << 6) % PREDICTORS];
    machine->branch_misses += (*counter >= 2) != taken;
    *counter += taken ? *counter < 3 : -(*counter > 0);
    machine->history = machine->history << 1 | taken;
}

static void jump(UWord place, Addr target)
{
    machine->branch_misses += machine->targets[place] != target;
    machine->targets[place] = target;
}

/* The counted part. */

static void enter(Addr stack)
{
    if (machine == &inside)
        return;
    entry_stack = stack;
    entry_thread = VG_(get_running_tid)();
    switch_to(&inside);
}

static void leave(Addr stack)
{
    if (machine != &inside || stack <= entry_stack || VG_(get_running_tid)() != entry_thread)
        return;
    calls++;
    switch_to(&outside);
}

/* A demangled name may have a return type or a namespace before it, and parameters after it. */
static Bool is_counted_function(Addr address)
{
    const HChar *name;
    if (!function || !VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name))
        return False;
    SizeT length = VG_(strlen)(function);
    for (const HChar *at = name; *at && *at != '('; at++) {
        if ((at == name || at[-1] == ':' || at[-1] == ' ') &&
            VG_(strncmp)(at, function, length) == 0 &&
            (!at[length] || at[length] == '(' || at[length] == '<' || at[length] == '['))
            return True;
    }
    return False;
}

/* A region. The program stops itself once for each file, and then at each start and stop. It could
 * show the supervisor another request than we see, so the grader compares our tallies with the
 * supervisor's. That is enough as long as it has no other way to stop or to resume. */

enum { ASK_OUTPUT = 2 };

static Int signal_sent(UInt number, const UWord *arguments)
{
    if (number == __NR_kill || number == __NR_tkill || number == __NR_rt_sigqueueinfo)
        return arguments[1];
    return number == __NR_tgkill || number == __NR_rt_tgsigqueueinfo ? arguments[2] : 0;
}

static void watch_region(ThreadId thread, UInt number, const UWord *arguments)
{
    Int signal = signal_sent(number, arguments);
    if (number == __NR_timer_create ||
        (signal >= VKI_SIGCONT && signal <= VKI_SIGTTOU && signal != VKI_SIGSTOP))
        finish("used a timer or a signal that could hide its region");
    if (signal != VKI_SIGSTOP)
        return;
    marking_thread = thread;
    ULong ask = 0;
    VG_(lseek)(region, 0, VKI_SEEK_SET);
    VG_(read)(region, &ask, sizeof ask);
    if (marks == 0 && ask <= ASK_OUTPUT)
        files++;
    else if (marks++ % 2 == 0)
        switch_to(&inside);
}

/* System calls. */

static void before_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    Bool is_thread = number == __NR_clone && arguments[0] & VKI_CLONE_THREAD;
    threads += is_thread;
    if (region >= 0)
        watch_region(thread, number, arguments);
    if (number == __NR_fork || number == __NR_vfork || number == __NR_execve ||
        number == __NR_execveat || number == __NR_ptrace || (number == __NR_clone && !is_thread))
        finish("started another process or program");
    if (number == __NR_madvise)
        check_range(arguments[0], arguments[1]);
    if (number == __NR_exit_group || (number == __NR_exit && thread == 1))
        status = arguments[0] & 0xff;
}

/* These files describe the host, and /proc/self/mem would reach the counters. */
static void empty_if_of_host(Int fd)
{
    HChar link[32], path[8] = "";
    VG_(sprintf)(link, "/proc/self/fd/%d", fd);
    VG_(readlink)(link, path, sizeof path - 1);
    if (VG_(strncmp)(path, "/proc/", 6) != 0 && VG_(strncmp)(path, "/sys/", 5) != 0)
        return;
    Int empty = VG_(fd_open)("/dev/null", VKI_O_RDONLY, 0);
    if (empty < 0 || sr_isError(VG_(dup2)(empty, fd)))
        finish("has too many open files");
    VG_(close)(empty);
}

static void set_result(ThreadId thread, UWord result)
{
    VG_(set_shadow_regs_area)
    (thread, 0, offsetof(VexGuestArchState, guest_RAX), sizeof result, (const UChar *)&result);
}

/* The same number of cores, but always the first ones. */
static void renumber_cores(ThreadId thread, UWord *mask, SizeT size)
{
    UWord first = 0;
    for (SizeT bit = 0; bit < 8 * size; bit++)
        first = mask[bit / 64] >> bit % 64 & 1 ? first << 1 | 1 : first;
    VG_(memset)(mask, 0, size);
    *mask = first;
    set_result(thread, sizeof first);
}

static void after_call(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result)
{
    static UInt seed;
    if (sr_isError(result))
        return;
    if (thread == marking_thread && signal_sent(number, arguments) == VKI_SIGSTOP && marks % 2 == 0)
        switch_to(&outside);
    if (number == __NR_open || number == __NR_openat || number == __NR_creat)
        empty_if_of_host(sr_Res(result));
    if (number == __NR_sched_getaffinity)
        renumber_cores(thread, (UWord *)arguments[2], sr_Res(result));
    /* The C library sizes its buffers by this, which moves all later allocations. */
    if (number == __NR_fstat || number == __NR_newfstatat)
        ((struct vki_stat *)arguments[number == __NR_fstat ? 1 : 2])->st_blksize = PAGE;
    for (UWord i = 0; number == __NR_getrandom && i < sr_Res(result); i++)
        ((UChar *)arguments[0])[i] = VG_(random)(&seed) >> 24;
    /* An instruction takes a nanosecond, so that printing a time always costs the same. */
    if (number == __NR_clock_gettime)
        *(struct vki_timespec *)arguments[1] =
            (struct vki_timespec){instructions / 1000000000, instructions % 1000000000};
    if (number == __NR_gettimeofday && arguments[0])
        *(struct vki_timeval *)arguments[0] =
            (struct vki_timeval){instructions / 1000000000, instructions / 1000 % 1000000};
}

static void kernel_will_write(CorePart part, ThreadId thread, const HChar *what, Addr at,
                              SizeT size)
{
    check_range(at, size);
}

/* Copying through the kernel is not free. */
static void kernel_wrote(CorePart part, ThreadId thread, Addr at, SizeT size)
{
    if (part == Vg_CoreSysCall && size > 0 && VG_(am_is_valid_for_client)(at, size, VKI_PROT_NONE))
        touch(at, size);
}

static void kernel_will_read(CorePart part, ThreadId thread, const HChar *what, Addr at, SizeT size)
{
    kernel_wrote(part, thread, at, size);
}

static void mapping_changed(Addr start, SizeT size)
{
    VG_(memset)(checked, 0, sizeof checked);
    if (start < loader_end && start + size > loader_start)
        loader_end = 0;
}

static void protection_changed(Addr start, SizeT size, Bool reads, Bool writes, Bool runs)
{
    mapping_changed(start, size);
}

static void mapped(Addr start, SizeT size, Bool reads, Bool writes, Bool runs, ULong debug_info)
{
    mapping_changed(start, size);
}

static void remapped(Addr from, Addr to, SizeT size)
{
    mapping_changed(to, size);
}

/* Instrumentation. */

/* The system's dynamic loader is not counted: its work depends on what else the host has. */
static Bool is_in_loader(Addr address)
{
    if (!loader_start) {
        const NSegment *first = VG_(am_find_nsegment)(address);
        const HChar *file = VG_(am_get_filename)(first);
        Bool is_systems =
            file && (VG_(strncmp)(file, "/usr/lib", 8) == 0 || VG_(strncmp)(file, "/lib", 4) == 0);
        loader_start = first->start;
        loader_end = is_systems && VG_(strstr)(file, "/ld-") ? first->end + 1 : 0;
    }
    return address >= loader_start && address < loader_end;
}

static IRExpr *value_of(IRSB *block, IRType type, IRExpr *expression)
{
    IRTemp temporary = newIRTemp(block->tyenv, type);
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

static void add_call(IRSB *block, void *helper, IRExpr **arguments, IRExpr *guard)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "simulate", VG_(fnptr_to_fnentry)(helper), arguments);
    call->guard = guard ? guard : call->guard;
    addStmtToIRSB(block, IRStmt_Dirty(call));
}

static void add_touch(IRSB *block, IRExpr *address, Int size, IRExpr *guard)
{
    add_call(block, touch, mkIRExprVec_2(address, mkIRExpr_HWord(size)), guard);
}

static void add_instructions(IRSB *block, UWord *pending)
{
    IRExpr *place = mkIRExpr_HWord((HWord)&instructions);
    if (*pending == 0)
        return;
    IRExpr *old = value_of(block, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, place));
    IRExpr *sum = value_of(block, Ity_I64, IRExpr_Binop(Iop_Add64, old, mkIRExpr_HWord(*pending)));
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, place, sum));
    *pending = 0;
}

static void add_access(IRSB *block, const IRStmt *statement)
{
    const IRTypeEnv *types = block->tyenv;
    const IRExpr *data = statement->Ist.WrTmp.data;
    IRType widened, loaded;
    if (statement->tag == Ist_WrTmp && data->tag == Iex_Load) {
        add_touch(block, data->Iex.Load.addr, sizeofIRType(data->Iex.Load.ty), NULL);
    } else if (statement->tag == Ist_Store) {
        add_touch(block, statement->Ist.Store.addr,
                  sizeofIRType(typeOfIRExpr(types, statement->Ist.Store.data)), NULL);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *store = statement->Ist.StoreG.details;
        add_touch(block, store->addr, sizeofIRType(typeOfIRExpr(types, store->data)), store->guard);
    } else if (statement->tag == Ist_LoadG) {
        const IRLoadG *load = statement->Ist.LoadG.details;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        add_touch(block, load->addr, sizeofIRType(loaded), load->guard);
    } else if (statement->tag == Ist_CAS) {
        const IRCAS *swap = statement->Ist.CAS.details;
        add_touch(block, swap->addr,
                  sizeofIRType(typeOfIRExpr(types, swap->dataLo)) * (swap->dataHi ? 2 : 1), NULL);
    } else if (statement->tag == Ist_Dirty && statement->Ist.Dirty.details->mFx != Ifx_None) {
        const IRDirty *call = statement->Ist.Dirty.details;
        add_touch(block, call->mAddr, call->mSize, call->guard);
    }
}

/* valgrind's CPU is a Haswell. All that it takes from the host's is whether there are F16C,
 * RDRAND and RDSEED. */
static void fix_cpu_features(IRDirty *call)
{
    for (Int i = 1; VG_(strstr)(call->cee->name, "CPUID_avx2") && call->args[i]; i++)
        call->args[i] = mkIRExpr_HWord(i == 1);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *original, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    IRSB *block = deepCopyIRSBExceptStmts(original);
    Bool is_counted = !is_in_loader(extents->base[0]);
    IRExpr *stack = IRExpr_Get(layout->offset_SP, Ity_I64);
    Addr address = 0, following = 0;
    UWord pending = 0;
    addStmtToIRSB(block, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)&in_loader),
                                      mkIRExpr_HWord(!is_counted)));
    if (is_counted_function(extents->base[0]))
        add_call(block, enter, mkIRExprVec_1(value_of(block, Ity_I64, stack)), NULL);
    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];
        if (statement->tag == Ist_IMark) {
            address = statement->Ist.IMark.addr;
            following = address + statement->Ist.IMark.len;
            pending += is_counted;
        } else if (statement->tag == Ist_Dirty) {
            fix_cpu_features(statement->Ist.Dirty.details);
        } else if (statement->tag == Ist_Exit && is_counted) {
            add_instructions(block, &pending);
            /* valgrind may have inverted the condition. */
            IRExpr *taken = statement->Ist.Exit.guard;
            if (statement->Ist.Exit.dst->Ico.U64 == following)
                taken = value_of(block, Ity_I1, IRExpr_Unop(Iop_Not1, taken));
            if (statement->Ist.Exit.jk == Ijk_Boring)
                add_call(block, branch,
                         mkIRExprVec_2(mkIRExpr_HWord(address % PAGE),
                                       value_of(block, Ity_I64, IRExpr_Unop(Iop_1Uto64, taken))),
                         NULL);
        }
        add_access(block, statement);
        addStmtToIRSB(block, statement);
    }
    add_instructions(block, &pending);
    if (is_counted && block->next->tag == Iex_RdTmp &&
        (block->jumpkind == Ijk_Boring || block->jumpkind == Ijk_Call))
        add_call(block, jump, mkIRExprVec_2(mkIRExpr_HWord(address % PAGE), block->next), NULL);
    if (function && block->jumpkind == Ijk_Ret)
        add_call(block, leave, mkIRExprVec_1(value_of(block, Ity_I64, stack)), NULL);
    /* A request does nothing, as on a real CPU. Some would run code outside the simulation. */
    if (block->jumpkind == Ijk_ClientReq)
        block->jumpkind = Ijk_Boring;
    if (block->jumpkind == Ijk_NoDecode)
        add_call(block, finish,
                 mkIRExprVec_1(
                     mkIRExpr_HWord((HWord) "used an instruction that the simulated CPU lacks")),
                 NULL);
    return block;
}

/* Linked in place of the reader of line numbers, which is slow, and gives up on clang's DWARF 5. */
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void)
{
}

static Bool read_option(const HChar *word)
{
    return VG_STR_CLO(word, "--report", report_path) || VG_STR_CLO(word, "--function", function) ||
           VG_INT_CLO(word, "--region", region);
}

static void print_nothing(void)
{
}

extern Bool VG_(extend_stack)(ThreadId thread, Addr address);

/* The stack starts with the arguments, the environment and the kernel's auxiliary vector, whose
 * length differs between kernels. So those lists are copied down to the start of a page. */
static void align_stack(ThreadId thread)
{
    static Bool is_aligned;
    if (is_aligned)
        return;
    is_aligned = True;
    UWord *lists = (UWord *)VG_(get_SP)(thread);
    SizeT words = lists[0] + 2;
    while (lists[words++]) {
    }
    for (words += 2; lists[words - 2]; words += 2) {
    }
    Addr stack = (Addr)(lists - words) / PAGE * PAGE;
    VG_(extend_stack)(thread, stack - PAGE);
    VG_(memcpy)((void *)stack, lists, words * sizeof *lists);
    VG_(set_shadow_regs_area)
    (thread, 0, offsetof(VexGuestArchState, guest_RSP), sizeof stack, (const UChar *)&stack);
}

static void start(void)
{
    inside.frames = VG_(HT_construct)("inside");
    outside.frames = VG_(HT_construct)("outside");
    region = function ? -1 : region;
    machine = function || region >= 0 ? &outside : &inside;
    /* Each call and each branch then ends a block. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
}

/* After a fatal signal there is no status, and valgrind goes on to die of that signal. */
static void end(Int code)
{
    if (status >= 0)
        finish("");
}

static void describe(void)
{
    VG_(details_name)("perfgrade");
    VG_(details_description)("exact counts");
    VG_(details_copyright_author)("");
    VG_(details_bug_reports_to)("perfgrade");
    VG_(basic_tool_funcs)(start, instrument, end);
    VG_(needs_command_line_options)(read_option, print_nothing, print_nothing);
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_pre_thread_first_insn)(align_stack);
    VG_(track_pre_mem_read)(kernel_will_read);
    VG_(track_pre_mem_write)(kernel_will_write);
    VG_(track_post_mem_write)(kernel_wrote);
    VG_(track_new_mem_mmap)(mapped);
    VG_(track_copy_mem_remap)(remapped);
    VG_(track_change_mem_mprotect)(protection_changed);
    VG_(track_die_mem_munmap)(mapping_changed);
}

VG_DETERMINE_INTERFACE_VERSION(describe)
