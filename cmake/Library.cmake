# The library. Its files are first linked into one object, whose hidden symbols are then made local.
# So the static library too exports only the API, and our map_get cannot clash with an engine's.
#
#   spv-legalize::library    static
#   spv-legalize::shared
#   spv-legalize-internal    with every symbol and header, for tests
#   spv-legalize-without-validator    static, and needs only libc and libm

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

function(spv_legalize_add_objects name)
    add_library(${name} OBJECT ${ARGN})
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
    target_include_directories(${name} PRIVATE include src)
    target_compile_definitions(${name} PRIVATE SPV_LEGALIZE_VERSION="${PROJECT_VERSION}")
    target_link_libraries(${name} PRIVATE SPIRV-Headers::SPIRV-Headers)
endfunction()

# The two libraries differ in one file.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
list(FILTER sources EXCLUDE REGEX "/driver/spirv_tools(_absent)?\\.c$")
spv_legalize_add_objects(spv-legalize-objects ${sources}
                         ${PROJECT_BINARY_DIR}/grammar_tables.c ${PROJECT_BINARY_DIR}/opcode_tables.c)
spv_legalize_add_objects(spv-legalize-no-tools src/driver/spirv_tools_absent.c)
set(tools spv-legalize-no-tools)
if(SPV_LEGALIZE_VALIDATOR)
    set(tools spv-legalize-tools)
    spv_legalize_add_objects(${tools} src/driver/spirv_tools.c)
    target_link_libraries(${tools} PRIVATE ${SPV_LEGALIZE_SPIRV_TOOLS})
endif()

separate_arguments(merge_flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
if(CMAKE_C_COMPILER_TARGET)
    list(APPEND merge_flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
endif()
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # Link-time optimization ends in the merge: users get machine code, which any linker takes.
    list(APPEND merge_flags -flinker-output=nolto-rel)
    if(SPV_LEGALIZE_LTO)
        target_compile_options(spv-legalize-objects PRIVATE $<$<CONFIG:Release>:-flto=auto>)
    endif()
else()
    list(APPEND merge_flags -fno-sanitize=all) # Or Clang would add the sanitizers' runtime.
endif()

set(merged ${PROJECT_BINARY_DIR}/merged-$<CONFIG>)
set(merge ${CMAKE_C_COMPILER} ${merge_flags} -r -nostdlib -o)
add_custom_command(OUTPUT ${merged}/internal.o ${merged}/spv-legalize.o ${merged}/without-validator.o
    COMMAND ${CMAKE_COMMAND} -E make_directory ${merged}
    COMMAND ${merge} ${merged}/common.o $<TARGET_OBJECTS:spv-legalize-objects>
    COMMAND ${merge} ${merged}/internal.o ${merged}/common.o $<TARGET_OBJECTS:${tools}>
    COMMAND ${merge} ${merged}/without-validator.o ${merged}/common.o $<TARGET_OBJECTS:spv-legalize-no-tools>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}/internal.o ${merged}/spv-legalize.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}/without-validator.o
    DEPENDS spv-legalize-objects $<TARGET_OBJECTS:spv-legalize-objects> ${tools} $<TARGET_OBJECTS:${tools}>
            spv-legalize-no-tools $<TARGET_OBJECTS:spv-legalize-no-tools>
    COMMENT "Merging the library's objects"
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(spv-legalize-merge DEPENDS ${merged}/spv-legalize.o)

set(dependencies ${SPV_LEGALIZE_SPIRV_TOOLS} ${SPV_LEGALIZE_SYSTEM_LIBRARIES})
function(spv_legalize_add_library name kind object)
    add_library(${name} ${kind} ${ARGN} ${merged}/${object})
    add_dependencies(${name} spv-legalize-merge)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${name} PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
endfunction()

spv_legalize_add_library(spv-legalize-static STATIC spv-legalize.o)
set_target_properties(spv-legalize-static PROPERTIES OUTPUT_NAME spv-legalize EXPORT_NAME library)
add_library(spv-legalize::library ALIAS spv-legalize-static)

spv_legalize_add_library(spv-legalize-shared SHARED spv-legalize.o)
set_target_properties(spv-legalize-shared PROPERTIES OUTPUT_NAME spv-legalize EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(spv-legalize::shared ALIAS spv-legalize-shared)

spv_legalize_add_library(spv-legalize-internal STATIC internal.o EXCLUDE_FROM_ALL)
target_include_directories(spv-legalize-internal INTERFACE src)
target_link_libraries(spv-legalize-internal INTERFACE SPIRV-Headers::SPIRV-Headers ${SPV_LEGALIZE_SPIRV_TOOLS})

set(dependencies m)
spv_legalize_add_library(spv-legalize-without-validator STATIC without-validator.o EXCLUDE_FROM_ALL)
