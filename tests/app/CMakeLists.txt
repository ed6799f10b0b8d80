starstream_test(app_tests LINK starstream_app)
