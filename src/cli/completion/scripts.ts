// Each script hands the line so far to `onloop completion SHELL --line`, which prints a word, a tab and its help for
// each offer. What it prints is only ever data to the shell.

/** Stands among the offers where the shell should add its own file names. */
export const FILES = ":files";

/** bash 3.2, which macOS has, lacks `compopt`, so there file names are offered whenever nothing else is. */
const bash = `# In ~/.bashrc:  eval "$(onloop completion bash)"
_onloop() {
  local line=\${COMP_LINE:0:COMP_POINT} word help quoted
  # bash replaces only what follows the last = or :, and in some versions the last @.
  local typed=\${line##*[[:space:]]}
  local kept=\${typed%"$2"}
  COMPREPLY=()
  compopt +o default 2>/dev/null
  while IFS=$'\\t' read -r word help; do
    if [[ $word == ${FILES} ]]; then
      compopt -o default 2>/dev/null
    else
      printf -v quoted %q "\${word#"$kept"}"
      COMPREPLY+=("$quoted")
      [[ $word == */ ]] && compopt -o nospace 2>/dev/null
    fi
  done < <(onloop completion bash --line "$line" 2>/dev/null)
}
complete -o default -F _onloop onloop`;

const zsh = `#compdef onloop
# In ~/.zshrc, after compinit:  eval "$(onloop completion zsh)"
_onloop() {
  local offer word files
  local -a offers folders
  for offer in \${(f)"$(onloop completion zsh --line "\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"}; do
    word=\${offer%%$'\\t'*}
    case $word in
      ${FILES}) files=1 ;;
      */) folders+=("$word") ;;
      *) offers+=("\${word//:/\\\\:}\${\${offer#*$'\\t'}:+:\${offer#*$'\\t'}}") ;;
    esac
  done
  _describe onloop offers
  compadd -S '' -a folders
  [[ -n $files ]] && { compset -P '--*='; _files }
  (( compstate[nmatches] ))
}
if [[ $funcstack[1] == _onloop ]]; then _onloop; else compdef _onloop onloop; fi`;

const fish = `# In ~/.config/fish/config.fish:  onloop completion fish | source
function __onloop_offers
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    for offer in (onloop completion fish --line "$line" 2>/dev/null)
        if string match -q '${FILES}*' -- $offer
            __fish_complete_path "$typed"
        else
            printf '%s\\n' $offer
        end
    end
end
complete --command onloop --no-files --arguments '(__onloop_offers)'`;

export const SCRIPTS = { bash, zsh, fish };
