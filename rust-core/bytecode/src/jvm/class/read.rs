//! From `cafebabe`'s view of a class file to ours.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use cafebabe::attributes::{
    AttributeData, AttributeInfo, BootstrapMethodEntry, LocalVariableEntry,
};
use cafebabe::constant_pool::{ConstantPoolItem, LiteralConstant};
use cafebabe::{ClassAccessFlags, FieldInfo, MethodInfo, ParseOptions};
use erebus_engine::model::graph::names_a_secret;

use super::annotations::remarks;
use super::{Class, Field, FieldId, Handler, Instruction, Method, switches};
use crate::Name;
use crate::jvm::class::Secret;

pub(super) fn class(bytes: &[u8], with_code: bool) -> Option<Class> {
    let parse = |with_code| {
        cafebabe::parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(with_code))
            .ok()
    };
    let mut file = parse(false)?;
    if with_code {
        file = switches::fit(&file).then(|| parse(true))??;
    }
    let name = Name::from(&*file.this_class);
    let (mut source_file, mut nest, mut bootstraps) = (None, vec![name.clone()], &[][..]);
    for attribute in &file.attributes {
        match &attribute.data {
            AttributeData::SourceFile(file) => source_file = Some(Name::from(&**file)),
            AttributeData::NestHost(host) => nest[0] = Name::from(&**host),
            AttributeData::NestMembers(members) => {
                nest.extend(members.iter().map(|member| Name::from(&**member)))
            }
            AttributeData::BootstrapMethods(entries) => bootstraps = entries,
            _ => {}
        }
    }
    let methods: Vec<_> =
        file.methods.iter().map(|info| Rc::new(method(&name, info, bootstraps))).collect();
    let assigned =
        file.methods.iter().zip(&methods).flat_map(|(info, own)| assigned_texts(info, own));
    let texts = file.fields.iter().filter_map(constant_text).chain(assigned);
    let named = file.constantpool_iter().filter_map(|item| match item {
        ConstantPoolItem::ClassInfo(name) => Some(Name::from(&*name)),
        _ => None,
    });
    Some(Class {
        // `cafebabe` panics here at a name that is not Unicode, if nothing in the class uses it.
        named: catch_unwind(AssertUnwindSafe(|| named.collect())).ok()?,
        secrets: texts.filter(|text| names_a_secret(&text.name)).collect(),
        is_interface: file.access_flags.contains(ClassAccessFlags::INTERFACE),
        parent: file.super_class.as_deref().map(Name::from),
        interfaces: file.interfaces.iter().map(|name| Name::from(&**name)).collect(),
        is_final: file.access_flags.contains(ClassAccessFlags::FINAL),
        is_abstract: file.access_flags.contains(ClassAccessFlags::ABSTRACT),
        fields: file.fields.iter().map(|info| field(&name, info)).collect(),
        methods,
        name,
        source_file,
        nest,
        remarks: remarks(&file.attributes),
    })
}

fn constant_text(field: &FieldInfo) -> Option<Secret> {
    field.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::ConstantValue(LiteralConstant::String(text)) => {
            Some(Secret { name: Name::from(&*field.name), text: Name::from(&**text) })
        }
        _ => None,
    })
}

/// The literals that a method returns, or stores straight into a field or a named variable.
fn assigned_texts(info: &MethodInfo, method: &Method) -> Vec<Secret> {
    let code = info.attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::Code(code) => Some(code),
        _ => None,
    });
    let variable = |slot: u16, stored_at: usize| {
        let (start, _) = code?.bytecode.as_ref()?.opcodes.get(stored_at + 1)?;
        let mut all = variables(&code?.attributes);
        let found = all.find(|own| (own.index, usize::from(own.start_pc)) == (slot, *start))?;
        Some(Name::from(&*found.name))
    };
    let assigned = method.code.windows(2).enumerate().filter_map(|(at, pair)| {
        let Instruction::Constant(value) = &pair[0] else { return None };
        let text = value.as_literal_text()?.into();
        let name = match &pair[1] {
            Instruction::PutField(field) | Instruction::PutStatic(field) => field.name.clone(),
            Instruction::Return => method.name.clone(),
            Instruction::Store(slot) => variable(*slot, at + 1)?,
            _ => return None,
        };
        Some(Secret { name, text })
    });
    assigned.collect()
}

fn field(owner: &Name, info: &FieldInfo) -> Field {
    Field {
        id: FieldId { owner: owner.clone(), name: Name::from(&*info.name) },
        descriptor: info.descriptor.to_string().into(),
        flags: info.access_flags,
        remarks: remarks(&info.attributes),
    }
}

fn variables<'a, 'b>(
    code: &'a [AttributeInfo<'b>],
) -> impl Iterator<Item = &'a LocalVariableEntry<'b>> {
    code.iter().flat_map(|attribute| match &attribute.data {
        AttributeData::LocalVariableTable(variables) => &variables[..],
        _ => &[],
    })
}

/// The names of a method's local variables, if it was compiled with them.
pub(super) fn variable_names<'a>(method: &'a MethodInfo) -> impl Iterator<Item = String> + 'a {
    let codes = method.attributes.iter().filter_map(|attribute| match &attribute.data {
        AttributeData::Code(code) => Some(code),
        _ => None,
    });
    codes.flat_map(|code| variables(&code.attributes)).map(|variable| variable.name.to_string())
}

fn parameter_names(code: &[AttributeInfo]) -> Vec<Name> {
    let by_slot: BTreeMap<u16, Name> = (variables(code).filter(|variable| variable.start_pc == 0))
        .map(|variable| (variable.index, Name::from(&*variable.name)))
        .collect();
    by_slot.into_values().collect()
}

fn method(owner: &Name, info: &MethodInfo, bootstraps: &[BootstrapMethodEntry]) -> Method {
    let mut method = Method {
        owner: owner.clone(),
        name: Name::from(&*info.name),
        descriptor: info.descriptor.to_string().into(),
        flags: info.access_flags,
        line: None,
        remarks: remarks(&info.attributes),
        parameter_names: vec![],
        code: vec![],
        handlers: vec![],
        loops: BTreeMap::new(),
    };
    for attribute in &info.attributes {
        let AttributeData::Code(code) = &attribute.data else { continue };
        let Some(bytecode) = &code.bytecode else { continue };
        let index = |offset: usize| bytecode.opcodes.partition_point(|(own, _)| *own < offset);
        for (offset, opcode) in &bytecode.opcodes {
            let target = |jump: i32| index(offset.saturating_add_signed(jump as isize));
            method.code.push(Instruction::of(opcode, target, bootstraps));
        }
        method.handlers.extend(code.exception_table.iter().map(|entry| Handler {
            covers: index(entry.start_pc.into())..index(entry.end_pc.into()),
            start: index(entry.handler_pc.into()),
        }));
        // That of a synchronized or finally block may cover its own start.
        for handler in method.handlers.iter_mut().filter(|own| own.covers.contains(&own.start)) {
            handler.covers.end = handler.start;
        }
        method.handlers.retain(|handler| !handler.covers.is_empty());
        method.parameter_names = parameter_names(&code.attributes);
        method.line = code.attributes.iter().find_map(|attribute| match &attribute.data {
            AttributeData::LineNumberTable(lines) => {
                lines.iter().map(|entry| entry.line_number).min()
            }
            _ => None,
        });
    }
    for (at, instruction) in method.code.iter().enumerate() {
        method.loops.extend(
            instruction.targets().into_iter().filter(|to| *to <= at).map(|head| (head, at)),
        );
    }
    method
}
