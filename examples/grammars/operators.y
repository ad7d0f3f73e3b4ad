/* Ambiguous as written. The declarations settle every conflict. */
%token NUM
%nonassoc '<'
%left '+' '-'
%left '*' '/'
%precedence NEGATE
%right '^'
%%
E : E '<' E
  | E '+' E
  | E '-' E
  | E '*' E
  | E '/' E
  | E '^' E
  | '-' E %prec NEGATE
  | '(' E ')'
  | NUM
  ;
