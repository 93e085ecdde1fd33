EXTRA = 1
CFLAGS = -g -ffile-prefix-map=$(CURDIR)=. -I$(CURDIR)/board -I$(CURDIR)/sdk -Ideps -Ilibrary -I. -Iassets
OBJECTS = $(addsuffix .o, $(basename $(sort $(wildcard src/*.[cS]))))

app: $(OBJECTS)
	$(CC) -o $@ $^ board.ld

src/settings.o: CFLAGS += -DOPTION=$(OPTION) -DVARIABLE=$(VARIABLE) -DEXTRA=$(EXTRA)
src/stack.o: CFLAGS += -fcallgraph-info

%.o: %.c
	$(CC) $(CFLAGS) -c $< -o $@

%.o: %.S
	$(CC) $(CFLAGS) -c $< -o $@
