# The library. Each name that its files share gets the prefix spvl_internal_, so that our map_get cannot clash
# with an engine's. The shared library exports only the API.
#
#   spv-legalize::library             static
#   spv-legalize::shared
#   spv-legalize-internal             static, with the internal headers, for tests
#   spv-legalize-without-validator    static, and needs only libc and libm
#   spv-legalize-for-tool             the static one, or a copy with link-time optimization

set(generator ${PROJECT_SOURCE_DIR}/cmake/generate_grammar.py)
file(GLOB grammars ${SPV_LEGALIZE_GRAMMAR_DIR}/*.grammar.json)
add_custom_command(OUTPUT grammar_tables.c
    COMMAND Python3::Interpreter ${generator} ${SPV_LEGALIZE_GRAMMAR_DIR} grammar_tables.c
    DEPENDS ${generator} ${grammars}
    VERBATIM)

set(generator ${PROJECT_SOURCE_DIR}/cmake/generate_opcodes.py)
set(opcodes ${PROJECT_SOURCE_DIR}/src/ir/opcodes.txt)
add_custom_command(OUTPUT opcode_tables.c
    COMMAND Python3::Interpreter ${generator} ${SPV_LEGALIZE_GRAMMAR_DIR} ${opcodes} opcode_tables.c
    DEPENDS ${generator} ${opcodes} ${grammars}
    VERBATIM)

# The libraries with and without the validator differ in one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/*.c)
list(FILTER sources EXCLUDE REGEX "^src/(platform/|driver/spirv_tools(_absent)?\\.c$)")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
set(tables ${PROJECT_BINARY_DIR}/grammar_tables.c ${PROJECT_BINARY_DIR}/opcode_tables.c)
list(APPEND sources ${platform_dir}/runtime.c ${tables})
set(no_spirv_tools ${PROJECT_SOURCE_DIR}/src/driver/spirv_tools_absent.c)
set(spirv_tools ${no_spirv_tools})
if(SPV_LEGALIZE_VALIDATOR)
    set(spirv_tools ${PROJECT_SOURCE_DIR}/src/driver/spirv_tools.c)
endif()

set(generator ${PROJECT_SOURCE_DIR}/cmake/generate_prefixes.py)
set(prefixes ${PROJECT_BINARY_DIR}/prefixes.h)
string(JOIN "\n" listing ${sources} ${spirv_tools})
file(CONFIGURE OUTPUT library_sources.txt CONTENT "@listing@" @ONLY)
add_custom_command(OUTPUT ${prefixes}
    COMMAND Python3::Interpreter ${generator} ${prefixes} library_sources.txt
    DEPENDS ${generator} ${sources} ${spirv_tools}
    VERBATIM)
add_custom_target(spv-legalize-generated DEPENDS ${prefixes} ${tables})

# Makes a target of the library's own code. `ARGN` goes to add_library.
function(spv_legalize_add_library name)
    add_library(${name} ${ARGN})
    add_dependencies(${name} spv-legalize-generated)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
    target_compile_definitions(${name} PRIVATE SPV_LEGALIZE_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:SPIRV-Headers::SPIRV-Headers>)
    spv_legalize_include_first(${name} PRIVATE ${prefixes})
endfunction()

spv_legalize_add_library(spv-legalize-objects OBJECT ${sources})
set(objects $<TARGET_OBJECTS:spv-legalize-objects>)
set(dependencies ${SPV_LEGALIZE_SPIRV_TOOLS} ${SPV_LEGALIZE_SYSTEM_LIBRARIES})

spv_legalize_add_library(spv-legalize-static STATIC ${objects} ${spirv_tools})
target_link_libraries(spv-legalize-static PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
set_target_properties(spv-legalize-static PROPERTIES OUTPUT_NAME spv-legalize EXPORT_NAME library)
add_library(spv-legalize::library ALIAS spv-legalize-static)

spv_legalize_add_library(spv-legalize-shared SHARED ${objects} ${spirv_tools})
target_link_libraries(spv-legalize-shared PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
set_target_properties(spv-legalize-shared PROPERTIES OUTPUT_NAME spv-legalize EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(WIN32)
    # Or its import library would have the static library's name, and its debug files those of the tool.
    set_target_properties(spv-legalize-shared PROPERTIES OUTPUT_NAME libspv-legalize PREFIX "" IMPORT_PREFIX "")
endif()
add_library(spv-legalize::shared ALIAS spv-legalize-shared)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(api "")
foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\nSPVL_API [^(]+" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[ *\n]" "")
    list(APPEND api ${declarations})
endforeach()
spv_legalize_export_only(spv-legalize-shared ${api})

spv_legalize_add_library(spv-legalize-without-validator STATIC EXCLUDE_FROM_ALL ${objects} ${no_spirv_tools})
target_link_libraries(spv-legalize-without-validator PRIVATE ${SPV_LEGALIZE_MATH_LIBRARY})

add_library(spv-legalize-internal INTERFACE)
target_include_directories(spv-legalize-internal INTERFACE src)
target_link_libraries(spv-legalize-internal
    INTERFACE spv-legalize-static SPIRV-Headers::SPIRV-Headers ${SPV_LEGALIZE_SPIRV_TOOLS})
spv_legalize_include_first(spv-legalize-internal INTERFACE ${prefixes})

# The installed libraries hold plain machine code, which any linker takes. So the tool has a copy of its own.
if(SPV_LEGALIZE_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
    spv_legalize_add_library(spv-legalize-for-tool OBJECT ${sources} ${spirv_tools})
    target_link_libraries(spv-legalize-for-tool PRIVATE ${dependencies})
    target_compile_options(spv-legalize-for-tool PRIVATE -flto=auto)
    target_link_options(spv-legalize-for-tool INTERFACE -flto=auto)
    set_target_properties(spv-legalize-for-tool PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
    add_library(spv-legalize-for-tool ALIAS spv-legalize-static)
endif()
