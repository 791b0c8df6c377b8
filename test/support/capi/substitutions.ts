export const VARIABLES: Record<string, string> = { V: 'v1.33.4', WORD: 'Hello', DIR: 'a/b/c', EMPTY: '' };

/** What clusterctl makes of each form, given those variables. */
export const SUBSTITUTIONS = [
  ['${V} ${ V } ${V }', 'v1.33.4 v1.33.4 v1.33.4'],
  ['[${EMPTY}]', '[]'],
  ['${A:=a} ${B=b} ${C:-c} ${EMPTY:=d} ${V:=e}', 'a b c d v1.33.4'],
  ['${A:=x-${V}-${B:=y}}', 'x-v1.33.4-y'],
  ['${A:={"k":1}}', '{"k":1}'],
  ['${V:={"k":1}}', 'v1.33.4}'],
  ['${A:=""}', '""'],
  ['${A:?a} ${B:+b} ${V:+c}', 'a b v1.33.4'],
  ['${A:=a}[${A}]', 'a[]'],
  ['$V $$ $${V} $$${V} a\\\\b', '$V $ ${V} $v1.33.4 a\\\\b'],
  ['${WORD^^} ${WORD,,} ${WORD,} ${V^} ${#WORD}', 'HELLO hello hello V1.33.4 5'],
  ['${V:1} ${V:1:4} ${V:5:9} [${V:20}]', '1.33.4 1.33 .4 []'],
  ['${V#v} ${V#*.} ${V##*.} ${V%.*} ${V%%.*} ${V#x} ${V#?} ${V#[a-z]}', '1.33.4 33.4 4 v1.33 v1 v1.33.4 1.33.4 1.33.4'],
  ['${DIR##*/} ${DIR%/*}', 'c a/b'],
  ['${V/./-} ${V//./-} ${V//./} ${V/#v/k} ${V/%4/9} ${DIR//\\//_}', 'v1-33.4 v1-33-4 v1334 k1.33.4 v1.33.9 a_b_c'],
] as const;
