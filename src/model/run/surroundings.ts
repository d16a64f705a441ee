/** These differ between one user's terminals, shells, editors and package runners, and seldom steer a program's work. */
const OF_THE_SURROUNDINGS = [
  // Search paths and version managers
  /^((MAN|INFO|F)?PATH|PATHEXT|PSModulePath|(NVM|FNM|VOLTA|ASDF|MISE|DIRENV|HOMEBREW)_\w+|_\w*)$/i,
  // Shells and their prompts
  /^(SHELL\w*|PS\d|R?PROMPT\w*|HIST(FILE|SIZE|FILESIZE|CONTROL|IGNORE|TIMEFORMAT)|(USER_)?ZDOTDIR|ZSH\w*|BASH_.+|MAIL|MOTD_SHOWN|HOSTNAME|LOGNAME|(STARSHIP|ATUIN|POSH|P9K|FZF|FISH)_\w+)$/i,
  /^(LANG|LANGUAGE|LC_\w+|(GIT_|MAN)?PAGER|LESS\w*|(GIT_)?EDITOR|VISUAL|LS_?COLORS|(NO_|FORCE_|CLI)?COLOR(FGBG|_FORCE)?)$/i,
  // Terminals and desktops
  /^(TERM(INAL|INATOR|INFO|CAP)?(_\w+)?|WINDOW(PATH)?|(TMUX|ZELLIJ|VTE|KONSOLE|ALACRITTY|GHOSTTY|WARP|TILIX)(_\w+)?|ConEmu\w+|WSL\w+|SESSIONNAME)$/i,
  /^((ORIGINAL_)?XDG_\w+|(GNOME|KDE|GTK|GDK|GIO|GJS|QT|DESKTOP|SNAP|XPC|SYSTEMD|MEMORY_PRESSURE)(_\w+)?|GDMSESSION|SESSION_MANAGER|XMODIFIERS)$/i,
  /^(INVOCATION_ID|JOURNAL_STREAM|MANAGERPID|COMMAND_MODE|LaunchInstanceID|MallocNanoZone|OSLogRateLimit)$/i,
  // Editors and agents' shells
  /^(\w*VSCODE\w*|(CODE_SERVER|CURSOR|CHROME|APPLICATION_?INSIGHTS|BUNDLED_DEBUGPY|PYDEVD|DEBUGPY|JETBRAINS|ZED)_\w+|NO_AT_BRIDGE|UV_USE_IO_URING)$/i,
  /^(PYTHONSTARTUP|PYTHON_BASIC_REPL|INSIDE_EMACS|N?VIM(RUNTIME)?|AGENT|OPENCODE|\w+_PID|CLAUDECODE|CLAUDE_CODE_\w+)$/i,
  // Package runners
  /^((NPM|PNPM|YARN|BERRY|BUN|COREPACK)_.+|NODE|NODE_(EXEC_)?PATH|INIT_CWD|PROJECT_CWD|MAKE(LEVEL|FLAGS)|MFLAGS)$/i,
];

/** Such a variable puts a command in doubt only where the command names it. */
export const isOfTheSurroundings = (name: string): boolean => OF_THE_SURROUNDINGS.some((names) => names.test(name));
