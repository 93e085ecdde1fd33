/* The reset and exception entries. Both set up a stack and go on in C. */

#define PS_USER_MODE 0x20 /* and PS.EXCM clear, so that an exception records its address */

        .section .reset, "ax"
        .global board_reset
board_reset:
        j       1f
        .align  4
.Lstart:
        .word   start
1:      l32r    a0, .Lstart
        jx      a0

        .section .vectors, "ax"
        .balign 1024
vectors:
        .org    0x30 /* kernel exception */
        j       crash
        .org    0x50 /* user exception */
        j       crash
        .org    0x70 /* double exception */
        j       crash

        .text
        .align  4
start:
        movi    a2, vectors
        wsr     a2, vecbase
        movi    a2, PS_USER_MODE
        wsr     a2, ps
        rsync
        movi    sp, __stack
        call0   board_start

        .section .vectors, "ax"
        .align  4
.Lstack:
        .word   __stack
.Lreport:
        .word   board_report_crash
crash:
        l32r    sp, .Lstack /* the old stack may be the cause */
        rsr     a2, exccause
        rsr     a3, epc1
        rsr     a4, excvaddr
        l32r    a0, .Lreport
        jx      a0
