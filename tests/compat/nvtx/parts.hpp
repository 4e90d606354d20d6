#pragma once

void show_roctx();
void show_disabled();
