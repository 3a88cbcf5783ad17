# cmake -DINPUT=file -DOUTPUT=file.c -P embed.cmake: defines the file's text as asset_NAME.
get_filename_component(name ${INPUT} NAME)
string(MAKE_C_IDENTIFIER asset_${name} symbol)
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char ${symbol}[] = {${bytes} 0};\n")
