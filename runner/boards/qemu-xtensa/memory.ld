/* QEMU loads every section where it runs, so nothing is copied at start-up. */
MEMORY {
  rom (rx) : ORIGIN = 0x50000000, LENGTH = 4K /* the reset address, whatever the ELF's entry */
  ram (rwx) : ORIGIN = 0x60000000, LENGTH = 64M
}

PHDRS {
  reset PT_LOAD;
  code PT_LOAD;
  data PT_LOAD;
}

ENTRY(board_reset)
EXTERN(board_reset)

SECTIONS {
  .reset : { KEEP(*(.reset)) } > rom :reset

  .text : {
    KEEP(*(.vectors))
    *(.literal .text .literal.* .text.*)
  } > ram :code

  .rodata : { *(.rodata .rodata.*) } > ram

  /* On a page of its own: QEMU translates code again after every write to its page. */
  .data ALIGN(4K) : {
    *(.data .data.*)
    . = ALIGN(4);
    __preinit_array_start = .;
    KEEP(*(.preinit_array))
    __preinit_array_end = .;
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
    KEEP(*(.init_array .ctors))
    __init_array_end = .;
    __fini_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
    KEEP(*(.fini_array .dtors))
    __fini_array_end = .;
  } > ram :data

  .bss (NOLOAD) : ALIGN(16) { *(.bss .bss.* COMMON) } > ram

  /* Above the stack, not on it: a frame of varying size would cost a profile its peak stack. */
  board_arguments_end = ORIGIN(ram) + LENGTH(ram);
  board_arguments = board_arguments_end - 128K;

  __stack = board_arguments;
  __heap_start = ALIGN(16);
  __heap_end = __stack - 1M;
  ASSERT(__heap_start <= __heap_end, "the image leaves less than 1 MiB for the stack")

  /DISCARD/ : { *(.eh_frame) }
}
