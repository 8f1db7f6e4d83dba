// Prints the functions and types of Rust files, by syn. The format is in index.ts.
use quote::ToTokens;
use syn::{parse::ParseStream, visit::{self, Visit}};

struct Printer;

fn print(name: &syn::Ident, item: &dyn ToTokens) {
    let tokens: Vec<_> = item.to_token_stream().into_iter().collect();
    let (first, last) = (tokens[0].span().start().line, tokens[tokens.len() - 1].span().end().line);
    println!("\t{}\t{}\t{}\t{}", name, name.span().start().line, first, last);
}

fn all<T: syn::parse::Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

macro_rules! printed {
    ($($method:ident $kind:ident $($field:ident).+;)*) => {$(
        fn $method(&mut self, item: &syn::$kind) {
            print(&item.$($field).+, item);
            visit::$method(self, item);
        }
    )*};
}

impl Visit<'_> for Printer {
    printed! {
        visit_item_fn ItemFn sig.ident;
        visit_impl_item_method ImplItemMethod sig.ident;
        visit_trait_item_method TraitItemMethod sig.ident;
        visit_foreign_item_fn ForeignItemFn sig.ident;
        visit_item_struct ItemStruct ident;
        visit_item_enum ItemEnum ident;
        visit_item_trait ItemTrait ident;
    }

    /// A macro's body counts when it is nothing but items.
    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Ok(items) = call.parse_body_with(all::<syn::Item>) {
            items.iter().for_each(|item| self.visit_item(item));
        }
    }
}

fn main() {
    for path in std::io::stdin().lines().map(Result::unwrap) {
        if let Ok(file) = syn::parse_file(&std::fs::read_to_string(&path).unwrap()) {
            println!("{path}");
            Printer.visit_file(&file);
        }
    }
}
