#include "fetched.h"
#include "generated.h"
#include "library.h"
#include "linked.h"

char fetched[FETCHED] = {1}, generated[GENERATED] = {1}, library[LIBRARY] = {1};
char linked[LINKED] = {1};
