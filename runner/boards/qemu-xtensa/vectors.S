/* The entries for reset and for a crash, which go on in C, and the interrupt that clock.c needs. */

#define PS_USER_MODE 0x20 /* and PS.EXCM clear, so that an exception records its address */
#define CAUSE_INTERRUPT 4
#define TIMER_INTERRUPT (1 << 6)
#define HALF_TURN 0x80000000 /* of CCOUNT */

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
        j       exception
        .org    0x70 /* double exception */
        j       crash

        .text
        .align  4
start:
        movi    a2, vectors
        wsr     a2, vecbase
        movi    a2, HALF_TURN
        wsr     a2, ccompare0
        movi    a2, TIMER_INTERRUPT
        wsr     a2, intenable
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
.Lhalf_turns:
        .word   board_half_turns

/* clock.c knows how many instructions an interrupt takes, from the vector's jump to `rfe`. */
exception:
        wsr     a2, excsave1
        rsr     a2, exccause
        bnei    a2, CAUSE_INTERRUPT, crash
        l32r    a2, .Lhalf_turns
        s32i    a3, a2, 4
        l32i    a3, a2, 0
        addi    a3, a3, 1
        s32i    a3, a2, 0
        addi    a3, a3, 1
        slli    a3, a3, 31
        wsr     a3, ccompare0 /* which also clears the interrupt */
        esync
        l32i    a3, a2, 4
        rsr     a2, excsave1
        rfe

crash:
        l32r    sp, .Lstack /* the old stack may be the cause */
        rsr     a2, exccause
        rsr     a3, epc1
        rsr     a4, excvaddr
        l32r    a0, .Lreport
        jx      a0

        .bss
        .align  4
        .global board_half_turns
board_half_turns:
        .space  8 /* the count, and a word in which the interrupt saves a register */
