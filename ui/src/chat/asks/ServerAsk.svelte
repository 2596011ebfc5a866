<!-- An MCP server's question: yes or no, a form, or a link. The machine checks the fields. -->
<script lang="ts">
  import Button from '$lib/ui/Button.svelte'
  import Field from '$lib/ui/Field.svelte'
  import Plug from '@lucide/svelte/icons/plug'
  import Choice from '../Choice.svelte'
  import Card from './Card.svelte'
  import type { CardProps } from './props'

  const { ask, answering }: CardProps = $props()

  const uid = $props.id()
  const questions = $derived(ask.questions ?? [])
  const link = $derived(ask.server?.url)
  const host = $derived(link && Object.assign(document.createElement('a'), { href: link }).host)
  const answers = $derived(
    questions.map(({ field }, at) => answering.unsent.value.forms?.[at]?.chosen ?? field?.default ?? []),
  )
  const complete = $derived(questions.every(({ field }, at) => !field?.required || answers[at]!.join('').trim()))

  function enter(at: number, chosen: string[]) {
    answering.unsent.change({ forms: answers.map((other, i) => ({ chosen: i === at ? chosen : other, typed: '' })) })
  }

  function choose(at: number, label: string) {
    const others = answers[at]!.filter((other) => other !== label)
    if (!questions[at]!.multiple) enter(at, [label])
    else enter(at, answers[at]!.includes(label) ? others : [...others, label])
  }
</script>

<Card
  {answering}
  icon={Plug}
  title="MCP server {ask.server?.name} asks"
  allow={questions.length ? 'Send' : link ? 'Done' : 'Accept'}
  deny="Decline"
  answer={complete ? { allow: true, answers } : undefined}
>
  <p>{ask.server?.message}</p>
  {#if link}
    <p class="muted">{link}</p>
    <Button href={link} target="_blank">Open {host}</Button>
  {/if}
  {#each questions as { text, header, multiple, choices, field }, at (at)}
    {const label = $derived((header ?? text) + (field?.required ? '' : ' (optional)'))}
    {#if choices}
      <fieldset>
        <legend>{label}{header ? `: ${text}` : ''}</legend>
        {#each choices as choice, index (index)}
          <Choice
            name="{uid}-{at}"
            label={choice.label}
            {multiple}
            checked={answers[at]!.includes(choice.label)}
            onchange={() => choose(at, choice.label)}
          />
        {/each}
      </fieldset>
    {:else}
      <Field
        {label}
        hint={header && text}
        type={field?.format === 'date' ? 'date' : 'text'}
        mono={field?.type !== 'string' || !!field.format}
        bind:value={() => answers[at]![0] ?? '', (typed) => enter(at, [String(typed)])}
      />
    {/if}
  {/each}
</Card>

<style>
  p {
    margin: 0;
    white-space: pre-wrap;
  }
  fieldset {
    display: grid;
    gap: 6px;
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    padding: 0 0 var(--s2);
    font-weight: 600;
  }
</style>
