@ For QEMU's versatilepb: writes TEXT to the first UART, and never exits.
    ldr r0, =0x101f1000
    adr r1, text
1:  ldrb r2, [r1], #1
    cmp r2, #0
2:  beq 2b
    str r2, [r0]
    b 1b
text:
    .incbin "text"
    .byte 0
    .align 2
