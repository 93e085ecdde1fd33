// A plugin for QEMU. It notes how often each instruction ran, where it stored, and how control
// last reached it. It knows no processor: trace.py reads its file, and Python gives the meaning.
// Its memory follows the size of the program, and never the length of the run.
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What this needs of QEMU's interface, since Debian ships no header. INTERFACE is the version to
// build for: 1 until QEMU 8.2, 2 from 9.0 (which serves for 3 to 6), and 7 from 11.1.
struct tb;
struct insn;
enum { NO_REGISTERS = 0, ADD = 0, LOADS = 1, STORES = 2 };
size_t qemu_plugin_tb_n_insns(const struct tb*);
struct insn* qemu_plugin_tb_get_insn(const struct tb*, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct insn*);
bool qemu_plugin_mem_is_store(uint32_t kind);
void qemu_plugin_register_vcpu_tb_exec_cb(struct tb*, void (*)(unsigned, void*), int, void*);
void qemu_plugin_register_vcpu_mem_cb(struct insn*, void (*)(unsigned, uint32_t, uint64_t, void*),
                                      int, int, void*);
#if INTERFACE < 2
void qemu_plugin_register_vcpu_insn_exec_inline(struct insn*, int, void*, uint64_t);
#else
typedef struct {
  void* scoreboard;
  size_t offset;
} Counter;
void* qemu_plugin_scoreboard_new(size_t);
void* qemu_plugin_scoreboard_find(void*, unsigned processor);
void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(struct insn*, int, Counter, uint64_t);
#endif
#if INTERFACE < 7
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct tb*));
#else
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(struct tb*, void*), void*);
#endif

int qemu_plugin_version = INTERFACE;

// The file's record. trace.py has the same fields.
typedef struct {
  uint64_t address, runs;
  uint64_t lowest_store, highest_store;
  uint64_t cut_short;  // how often its block ended here, before the block's last instruction
  // Of the block in which it last ran:
  uint64_t block_start, entered_at, came_from, first_came_from;
} Instruction;

// QEMU translates a run of instructions that ends at a jump.
typedef struct Block {
  struct Block* next;  // in its bucket
  uint64_t runs, entered_at, came_from, first_came_from;
  size_t length;
  Instruction instructions[];
} Block;

enum { BUCKETS = 1 << 16, PAGE_BITS = 16, PAGES = 1 << 16, WORD = 4 };
enum { WORDS_IN_A_PAGE = (1 << PAGE_BITS) / WORD };

static Block* buckets[BUCKETS];
static size_t instruction_count;
static pthread_mutex_t translating = PTHREAD_MUTEX_INITIALIZER;
static bool* written[PAGES];  // for each word of the first 4 GiB
static const char* output;
static bool has_other_processors;

// Before 9.1, QEMU's filter is off by one: STORES lets loads through too, and LOADS only stores.
static int filter = STORES;

static Block* current;
static uint64_t* started;  // how many instructions have begun; translated code adds to it
#if INTERFACE >= 2
static Counter counter;
#endif

static void* zeroed(size_t size) {
  void* memory = calloc(1, size);
  if (!memory) {
    _Exit(EXIT_FAILURE);
  }
  return memory;
}

// Returns the address of the last instruction that began.
static inline uint64_t leave_block(void) {
  if (!current) {
    return 0;
  }
  uint64_t last = *started - current->entered_at - 1;
  if (last >= current->length - 1) {
    return current->instructions[current->length - 1].address;
  }
  current->instructions[last].cut_short++;
  return current->instructions[last].address;
}

static void on_block(unsigned processor, void* data) {
  Block* block = data;
  if (processor) {
    has_other_processors = true;
    return;
  }
  block->came_from = leave_block();
  if (!block->runs++) {
    block->first_came_from = block->came_from;
  }
  block->entered_at = *started;
  current = block;
}

static void on_store(unsigned processor, uint32_t kind, uint64_t address, void* data) {
  Instruction* instruction = data;
  if (!qemu_plugin_mem_is_store(kind)) {
    filter = LOADS;
    return;
  }
  if (address < instruction->lowest_store) {
    instruction->lowest_store = address;
  }
  if (address > instruction->highest_store) {
    instruction->highest_store = address;
  }
  uint64_t page = address >> PAGE_BITS;
  if (page < PAGES) {
    if (!written[page]) {
      written[page] = zeroed(WORDS_IN_A_PAGE);
    }
    written[page][address / WORD % WORDS_IN_A_PAGE] = true;
  }
}

static uint64_t address_in(const struct tb* tb, size_t index) {
  return qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, index));
}

// QEMU may translate the same code any number of times.
static Block* block_of(const struct tb* tb, size_t length) {
  Block** bucket = &buckets[address_in(tb, 0) / 2 % BUCKETS];
  for (Block* block = *bucket; block; block = block->next) {
    size_t same = 0;
    while (block->length == length && same < length &&
           block->instructions[same].address == address_in(tb, same)) {
      same++;
    }
    if (same == length) {
      return block;
    }
  }
  Block* block = zeroed(sizeof(Block) + length * sizeof(Instruction));
  block->next = *bucket;
  block->length = length;
  for (size_t index = 0; index < length; index++) {
    block->instructions[index].address = address_in(tb, index);
    block->instructions[index].lowest_store = UINT64_MAX;
  }
  instruction_count += length;
  return *bucket = block;
}

#if INTERFACE < 7
static void on_translation(uint64_t id, struct tb* tb) {
#else
static void on_translation(struct tb* tb, void* data) {
#endif
  size_t length = qemu_plugin_tb_n_insns(tb);
  if (!length) {
    return;
  }
  pthread_mutex_lock(&translating);
  Block* block = block_of(tb, length);
  pthread_mutex_unlock(&translating);
#if INTERFACE >= 2
  started = qemu_plugin_scoreboard_find(counter.scoreboard, 0);
#endif
  qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, NO_REGISTERS, block);
  for (size_t index = 0; index < length; index++) {
    struct insn* insn = qemu_plugin_tb_get_insn(tb, index);
#if INTERFACE < 2
    qemu_plugin_register_vcpu_insn_exec_inline(insn, ADD, started, 1);
#else
    qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(insn, ADD, counter, 1);
#endif
    qemu_plugin_register_vcpu_mem_cb(insn, on_store, NO_REGISTERS, filter,
                                     &block->instructions[index]);
  }
}

static int by_address_and_time(const void* left, const void* right) {
  const Instruction *a = left, *b = right;
  if (a->address != b->address) {
    return a->address < b->address ? -1 : 1;
  }
  return (a->entered_at > b->entered_at) - (a->entered_at < b->entered_at);
}

// Each block's instructions that ran. Returns their number.
static size_t collect(Instruction* all) {
  size_t count = 0;
  for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
    for (Block* block = buckets[bucket]; block; block = block->next) {
      uint64_t runs = block->runs;
      for (size_t index = 0; runs && index < block->length; index++) {
        Instruction* each = &all[count++];
        *each = block->instructions[index];
        each->runs = runs;
        each->block_start = block->instructions[0].address;
        each->entered_at = block->entered_at;
        each->came_from = block->came_from;
        each->first_came_from = block->first_came_from;
        runs -= each->cut_short;
      }
    }
  }
  return count;
}

// Blocks overlap, so an address may have several records. Returns how many are left.
static size_t merge(Instruction* all, size_t count) {
  qsort(all, count, sizeof *all, by_address_and_time);
  size_t kept = 0;
  for (size_t index = 0; index < count; index++) {
    Instruction later = all[index];
    if (kept && all[kept - 1].address == later.address) {
      const Instruction* earlier = &all[--kept];
      later.runs += earlier->runs;
      later.cut_short += earlier->cut_short;
      if (earlier->block_start == later.block_start) {
        later.first_came_from = earlier->first_came_from;
      }
      if (earlier->lowest_store < later.lowest_store) {
        later.lowest_store = earlier->lowest_store;
      }
      if (earlier->highest_store > later.highest_store) {
        later.highest_store = earlier->highest_store;
      }
    }
    all[kept++] = later;
  }
  return kept;
}

// The addresses at which written memory starts and ends, in turn.
static void write_edges(FILE* file) {
  bool is_inside = false;
  for (uint64_t page = 0; page < PAGES; page++) {
    for (uint64_t word = 0; word < WORDS_IN_A_PAGE && (written[page] || is_inside); word++) {
      if (is_inside != (written[page] && written[page][word])) {
        uint64_t edge = (page << PAGE_BITS) + word * WORD;
        fwrite(&edge, sizeof edge, 1, file);
        is_inside = !is_inside;
      }
    }
  }
}

static void write_trace(void) {
  FILE* file = fopen(output, "wb");
  if (!file) {
    return;
  }
  uint64_t last = leave_block();
  pthread_mutex_lock(&translating);
  Instruction* all = zeroed((instruction_count + 1) * sizeof *all);
  size_t count = merge(all, collect(all));
  pthread_mutex_unlock(&translating);
  fwrite(all, sizeof *all, count, file);
  write_edges(file);
  uint64_t ending[] = {count, last, has_other_processors, UINT64_MAX};  // so the file is whole
  fwrite(ending, sizeof ending, 1, file);
  fclose(file);
}

// QEMU aborts when a Cortex-M locks up.
static void on_abort(int number) { write_trace(); }

// Its one argument is `output=FILE`. With none, it only shows that QEMU accepts it.
int qemu_plugin_install(uint64_t id, const void* information, int argc, char** argv) {
  if (argc == 0) {
    _Exit(EXIT_SUCCESS);
  }
  output = strdup(argv[0] + strlen("output="));
#if INTERFACE < 2
  started = zeroed(sizeof *started);
#else
  counter.scoreboard = qemu_plugin_scoreboard_new(sizeof *started);
#endif
#if INTERFACE < 7
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
#else
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation, NULL);
#endif
  signal(SIGABRT, on_abort);
  return atexit(write_trace);
}
