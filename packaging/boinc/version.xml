<version>
  <!-- add_version puts the program's name here, and a file for each library on the line after. -->
  <file><physical_name>@PROGRAM@</physical_name><main_program/></file>
  @LIBRARIES@
  <!-- The programs load the BOINC library, so the server cannot read this from their bytes. -->
  <api_version>7.20.5</api_version>
</version>
