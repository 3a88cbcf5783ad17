/* The files of this folder, as texts. CMake writes their definitions. */
#pragma once

extern const char asset_report_css[];
extern const char asset_rubric_yaml[];
extern const char asset_rustc_sh[];
extern const char asset_setup_sh[];
extern const char asset_index_css[];
extern const char asset_index_js[];
extern const char asset_shortcut_inc[];
extern const char asset_shortcut_rs[];
extern const char asset_simulator_inc[];
extern const char asset_simulator_sh[];
extern const char asset_perfgrade_h[];
extern const char asset_perfgrade_rs[];
