# cmake -DINPUT=file -DOUTPUT=file.inc -P embed_bytes.cmake: writes a file's bytes as a C++ string literal.
file(READ "${INPUT}" digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escapes "${digits}")
file(WRITE "${OUTPUT}" "\"${escapes}\"\n")
