export const COMPLETE_COMMAND = '__complete';

/** Among the candidates, this asks the shell for file names as well. */
export const FILES = ':files';

// Each script passes on the words before the cursor, and leaves it to the shell to match the one under it. For
// `--flag=value` the flag counts as a word before.
export const SCRIPTS = {
  bash: (name: string): string => `# Load with: source <(${name} completion bash)
_${name}_complete() {
  local current=\${COMP_WORDS[COMP_CWORD]} word files=
  local -a before=()
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || before+=("$word"); done
  [[ $current == = ]] && current=
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word == ${FILES} ]]; then files=1
    elif [[ $word == "$current"* && ( $word != -* || $current == -* ) ]]; then COMPREPLY+=("$word")
    fi
  done < <("\${COMP_WORDS[0]}" ${COMPLETE_COMMAND} -- "\${before[@]}" 2>/dev/null)
  if [[ $files ]]; then
    compopt -o filenames 2>/dev/null
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
  fi
}
complete -F _${name}_complete ${name}
`,

  zsh: (name: string): string => `#compdef ${name}
# Load after compinit with: source <(${name} completion zsh)
_${name}() {
  local -a before candidates
  before=("\${(@Q)words[2,CURRENT-1]}")
  if [[ $PREFIX == --*=* ]]; then
    before+=("\${PREFIX%%=*}")
    compset -P 1 '*='
  fi
  candidates=(\${(f)"$("\${(Q)words[1]}" ${COMPLETE_COMMAND} -- "\${before[@]}" 2>/dev/null)"})
  [[ $PREFIX == -* ]] || candidates=(\${candidates:#-*})
  (( \${candidates[(Ie)${FILES}]} )) && _files
  compadd -- \${candidates:#${FILES}}
  (( compstate[nmatches] ))
}
if [[ $funcstack[1] == _${name} ]]; then _${name} "$@"; else compdef _${name} ${name}; fi
`,

  fish: (name: string): string => `# Load with: ${name} completion fish | source
function __${name}_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l prefix ''
    if string match -qr -- '^--[^=]+=' "$current"
        set -l parts (string split -m 1 = -- $current)
        set -a words $parts[1]
        set prefix $parts[1]=
        set current $parts[2]
    end
    for candidate in ($words[1] ${COMPLETE_COMMAND} -- $words[2..] 2>/dev/null)
        if test "$candidate" = ${FILES}
            for path in (__fish_complete_path "$current")
                printf '%s\\n' $prefix$path
            end
        else if string match -qr -- '^-' "$current"; or not string match -qr -- '^-' $candidate
            printf '%s\\n' $prefix$candidate
        end
    end
end
complete -c ${name} -f -a '(__${name}_complete)'
`,

  powershell: (name: string): string => `# Load with: ${name} completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName '${name}' -ScriptBlock {
    param($current, $ast, $cursor)
    $words = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $before = @($words | Select-Object -Skip 1)
    $prefix = ''
    if ($current -match '^(--[^=]+)=(.*)$') {
        $before += $Matches[1]
        $prefix = $Matches[1] + '='
        $current = $Matches[2]
    }
    # When nothing matches, PowerShell offers files by itself.
    & $words[0] ${COMPLETE_COMMAND} '--' @before 2>$null |
        Where-Object { $_ -ne '${FILES}' -and $_.StartsWith($current) -and ($current -like '-*' -or $_ -notlike '-*') } |
        ForEach-Object { [System.Management.Automation.CompletionResult]::new($prefix + $_, $_, 'ParameterValue', $_) }
}
`,
};
