get_product_info: {with: {product_id: $open}}
get_history: {with: {product_id: $assessed}}
list_products: {}
list_products by a word: {with: {query: $word}}
list_products of an owner: {with: {owner: me}, as: bob}
list_products by label and stage: {with: {label: Tier=1, stage: testing}}
list_names: {with: {text: "is $name ready for testing?"}}
export_products: {command: [export]}
save_product:
  with:
    name: New $word $n
    version: "1.0"
    owners: [bob@example.com]
    answers: {has_web_interface: false, has_rest_api: true, has_mobile_app: false, has_embedded_firmware: false,
      has_third_party_components: false, has_ai_ml: false, has_internet_connectivity: true}
save_product edit: {after: [create_assessment], with: {product_id: $product_id, type: Library}}
save_product next version: {step: true, with: {product_id: $product_id, version: "2.0"}}
save_product leaver: {step: true, after: [create_assessment], with: {product_id: $product_id, owners: [leaver$n@example.com]}}
reassign_owner: {after: [save_product leaver], with: {from: leaver$n@example.com, to: bob@example.com}}
import_products: {with: {path: $path}, file: {products.csv: "Name,Type\nImported $n,Library\n$name,Library\n"}}
