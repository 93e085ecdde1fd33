.fill 1
