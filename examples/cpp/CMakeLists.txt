cmake_minimum_required(VERSION 3.22)
project(which_remedy LANGUAGES CXX)

find_package(evenhand 0.1 REQUIRED)
add_executable(which_remedy which_remedy.cpp)
target_link_libraries(which_remedy PRIVATE evenhand::evenhand)
