// Two things that Rust programs expect of Windows, and that Debian's Wine lacks. It is built as bcryptprimitives.dll,
// which Codex loads when it starts.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) { return RtlGenRandom(bytes, length); }

// Rust unlocks a file twice, and forgives only the error that Windows gives for the second time.
static BOOL WINAPI unlockAsWindows(HANDLE file, DWORD start, DWORD startHigh, DWORD length, DWORD lengthHigh) {
  if (UnlockFile(file, start, startHigh, length, lengthHigh)) return TRUE;
  if (GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
  return FALSE;
}

static void replaceImport(BYTE *program, void *original, void *replacement) {
  IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(program + ((IMAGE_DOS_HEADER *)program)->e_lfanew);
  IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  void **imports = (void **)(program + table.VirtualAddress);
  DWORD protection;
  VirtualProtect(imports, table.Size, PAGE_READWRITE, &protection);
  for (DWORD index = 0; index < table.Size / sizeof *imports; index++) {
    if (imports[index] == original) imports[index] = replacement;
  }
  VirtualProtect(imports, table.Size, protection, &protection);
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, LPVOID reserved) {
  if (reason == DLL_PROCESS_ATTACH) {
    void *unlock = GetProcAddress(GetModuleHandleA("kernel32"), "UnlockFile");
    replaceImport((BYTE *)GetModuleHandleA(NULL), unlock, unlockAsWindows);
  }
  return TRUE;
}
