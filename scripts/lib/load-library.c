// Loads one of Prowl's libraries as Godot does, on a platform for which no Godot is at hand.
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#define open_library(path) LoadLibraryA(path)
#define find_symbol GetProcAddress
#define tell_cause() fprintf(stderr, "Windows error %lu\n", GetLastError())
#else
#include <dlfcn.h>
#define open_library(path) dlopen(path, RTLD_NOW)
#define find_symbol dlsym
#define tell_cause() fprintf(stderr, "%s\n", dlerror())
#endif

int main(int count, char **arguments) {
	void *library = count == 2 ? open_library(arguments[1]) : NULL;
	if (!library || !find_symbol(library, "prowl_init")) {
		tell_cause();
		return 1;
	}
	printf("%s loads, and has prowl_init\n", arguments[1]);
	return 0;
}
