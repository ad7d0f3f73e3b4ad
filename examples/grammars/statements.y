/* After a mistake, the parser skips to the next semicolon. Try `parse --recover`. */
%token ID NUM
%left '+'
%%
list: %empty | list stmt ;
stmt: ID '=' sum ';' | error ';' { yyerrok; } ;
sum: sum '+' sum | NUM ;
