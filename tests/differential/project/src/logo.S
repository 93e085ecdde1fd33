.section .rodata
.incbin "logo.raw"
.section .note.GNU-stack, "", %progbits
