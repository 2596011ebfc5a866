package tailnet

/*
#include <stdlib.h>
#include <string.h>

static void overwrite(char *name) {
	char *value = getenv(name);
	if (value) memset(value, 'x', strlen(value));
	free(name);
}
*/
import "C"

// overwriteEnv wipes a variable's value in the memory that ps and /proc show, which unsetting leaves as it is.
func overwriteEnv(name string) { C.overwrite(C.CString(name)) }
