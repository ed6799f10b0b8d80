starstream_test(lua_tests LINK starstream_lua)
