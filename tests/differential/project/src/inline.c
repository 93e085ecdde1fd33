__asm__(".pushsection .data\n.include \"gain.inc\"\n.incbin\t\"model.raw\"\n.popsection");
