%{ char *s = "%%"; %}
%code requires { struct x { int a; }; /* } */ }
%define api.value.type {std::vector<int>}
%name-prefix="x"
%union { int n; }
%left "+"
%token <std::vector<int32_t>> NUM 300 _("number") PLUS "+"
%token END 0 "end of file"
%destructor { free($$); } <*>
%expect 1
%%
top.level: sum[left] "end of file"
sum [result] // the colon can wait
  : sum "+" { a('}'); "\"}"; } <n>{ } a-term { $$ = 1; } %dprec 1 %merge <f>
  ; | %empty { }
%left '\x41';
a-term: "number" | error 'A' %prec PLUS
%%
int main() { ' }
