cmake_minimum_required(VERSION 3.28)
project(programs C)
add_executable(echo echo.c)
