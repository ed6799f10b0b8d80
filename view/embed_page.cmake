# cmake -DFOLDER=view/page -DOUTPUT=page.inc -P embed_page.cmake
#
# Writes index.html as a C++ string literal, with the style sheet and the modules inside it. The modules
# become one, so an import takes a line of its own, and no two of them may declare the same name.
cmake_minimum_required(VERSION 3.22)

# Appends a module to the global property `script`, after those that it imports.
function(add_module name)
  get_property(added GLOBAL PROPERTY modules)
  if(name IN_LIST added)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY modules ${name})
  file(READ ${FOLDER}/${name} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js\"" imports "${text}")
  foreach(import IN LISTS imports)
    string(REGEX MATCH "[a-z_]+\\.js" imported "${import}")
    add_module(${imported})
  endforeach()
  string(REGEX REPLACE "\nimport [^\n]*" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY script "${text}\n")
endfunction()

add_module(main.js)
get_property(script GLOBAL PROPERTY script)
file(READ ${FOLDER}/style.css style)
file(READ ${FOLDER}/index.html page)
string(REPLACE [[<link rel="stylesheet" href="style.css">]] "<style>\n${style}</style>" page "${page}")
string(REPLACE [[ src="main.js">]] ">\n${script}" page "${page}")
file(WRITE ${OUTPUT} "R\"starstream(${page})starstream\"\n")
