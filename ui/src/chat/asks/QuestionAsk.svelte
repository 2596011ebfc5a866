<script lang="ts">
  import MessageCircleQuestion from '@lucide/svelte/icons/message-circle-question-mark'
  import { grow } from '$lib/ui/grow'
  import Choice from '../Choice.svelte'
  import Card from './Card.svelte'
  import type { CardProps } from './props'
  import type { Form } from './unsent'

  const { ask, answering }: CardProps = $props()

  const uid = $props.id()
  const questions = $derived(ask.questions ?? [])
  const forms = $derived(questions.map((_, at) => answering.unsent.value.forms?.[at] ?? { chosen: [], typed: '' }))
  const answers = $derived(forms.map(({ chosen, typed }) => [...chosen, typed.trim()].filter(Boolean)))
  const answered = $derived(answers.filter((answer) => answer.length).length)

  const enter = (at: number, form: Form) =>
    answering.unsent.change({ forms: forms.map((other, index) => (index === at ? form : other)) })

  function choose(at: number, label: string) {
    const { chosen, typed } = forms[at]!
    if (!questions[at]!.multiple) enter(at, { chosen: [label], typed: '' })
    else if (chosen.includes(label)) enter(at, { chosen: chosen.filter((other) => other !== label), typed })
    else enter(at, { chosen: [...chosen, label], typed })
  }
</script>

<Card
  {answering}
  icon={MessageCircleQuestion}
  title={forms.length > 1 ? `${forms.length} questions` : 'A question'}
  allow={answered && answered < forms.length ? `Answer ${answered} of ${forms.length}` : 'Answer'}
  deny="Skip"
  answer={answered ? { allow: true, answers } : undefined}
>
  {#each forms as form, at (at)}
    {const { text, header, multiple, choices = [] } = $derived(questions[at]!)}
    <fieldset>
      <legend>
        {#if header || multiple}<small>{[header, multiple && 'Choose any'].filter(Boolean).join(' · ')}</small>{/if}
        {text}
      </legend>
      {#each choices as { label, description }, index (index)}
        <Choice
          name="{uid}-{at}"
          {label}
          hint={description}
          {multiple}
          checked={form.chosen.includes(label)}
          onchange={() => choose(at, label)}
        />
      {/each}
      <textarea
        rows="1"
        aria-label="Your own answer"
        placeholder={choices.length ? 'Something else…' : 'Your answer'}
        {@attach grow(() => form.typed)}
        bind:value={() => form.typed, (typed) => enter(at, { chosen: multiple ? form.chosen : [], typed })}></textarea>
    </fieldset>
  {/each}
</Card>

<style>
  fieldset {
    display: grid;
    gap: 6px;
    min-width: 0;
    margin: 0;
    padding: 0 0 2px;
    border: 0;
  }
  fieldset + fieldset {
    margin-top: var(--s2);
  }
  legend {
    padding: 0 0 var(--s2);
    font-weight: 600;
    line-height: 1.35;
  }
  small {
    display: block;
    color: var(--text-3);
    font-size: var(--text-xs);
    font-weight: 500;
  }
  textarea {
    width: 100%;
    min-height: var(--tap);
    padding: 9px var(--s3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: none;
    font: inherit;
    outline-offset: -1px;
    resize: none;
  }
</style>
