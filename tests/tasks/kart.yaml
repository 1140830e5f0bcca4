task: kart.c
