#!/bin/sh
# Writes keysyms.txt from X11's list of keysyms: NAME=KEYSYM=CHARACTER, in hexadecimal.
sed -nE 's/^#define XK_(\w+) +0x0*([0-9a-f]+) +\/\* U\+0*([0-9A-F]+) .*/\1=\2=\3/p' /usr/include/X11/keysymdef.h | fmt -w 180 >keysyms.txt
