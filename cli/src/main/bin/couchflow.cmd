@echo off
rem Runs the couchflow command.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME:"=%\bin\java.exe"
rem A variable arrives whole, so the command can tell whether its arguments did.
set COUCHFLOW_ARGUMENTS=%*
"%JAVA%" "@%~dp0jvm.options" %COUCHFLOW_JAVA_OPTS% -cp "%~dp0..\lib\*" io.couchflow.cli.Main %*
if %ERRORLEVEL% equ 9009 echo couchflow: Java 17 or later is needed, on the PATH or in JAVA_HOME. 1>&2
exit /b %ERRORLEVEL%
